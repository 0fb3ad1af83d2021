// The one pool of calls. To add a call, add an entry to one of the files in `calls/`:
//
//   weight          how often it is drawn
//   draw(draws)     the arguments of a step, as JSON, or nothing if none fits now. By default it has none
//   model(step, { world, line, symbol, note })    changes the model, and gives the answer. `need` refuses the step
//   run(step, library, driver)                    makes the call, and gives the answer in the same terms
//   isQuestion      set if it changes nothing
//   inTransaction   set if it can be a step of a transaction
//   on              the kinds of line that it is drawn for. By default a question is for all, and a change for no copy
import { BAR_CALLS } from "./calls/bars.ts";
import { BRANCH_CALLS } from "./calls/branches.ts";
import { COPY_CALLS } from "./calls/copies.ts";
import { DELETING_CALLS } from "./calls/deleting.ts";
import { EDIT_CALLS } from "./calls/edits.ts";
import { EXPORT_CALLS } from "./calls/exports.ts";
import { FEED_CALLS } from "./calls/feeds.ts";
import { LISTING_CALLS } from "./calls/listings.ts";
import { MOVE_CALLS } from "./calls/moves.ts";
import { PANEL_CALLS } from "./calls/panels.ts";
import { READ_CALLS } from "./calls/reads.ts";
import { SNAPSHOT_CALLS } from "./calls/snapshots.ts";
import { STAGING_CALLS } from "./calls/staging.ts";
import { transactionCalls } from "./calls/transactions.ts";
import { UNDOING_CALLS } from "./calls/undoing.ts";
import { UPKEEP_CALLS } from "./calls/upkeep.ts";
import { TRIAL_CALLS } from "./calls/ways-in.ts";

const PLAIN_CALLS = {
  ...{ ...EDIT_CALLS, ...STAGING_CALLS, ...FEED_CALLS, ...DELETING_CALLS, ...MOVE_CALLS },
  ...{ ...READ_CALLS, ...PANEL_CALLS, ...BAR_CALLS, ...LISTING_CALLS, ...TRIAL_CALLS },
  ...{ ...SNAPSHOT_CALLS, ...BRANCH_CALLS, ...COPY_CALLS, ...UNDOING_CALLS, ...UPKEEP_CALLS, ...EXPORT_CALLS },
};

export const POOL = {
  ...PLAIN_CALLS,
  ...transactionCalls(Object.fromEntries(Object.entries(PLAIN_CALLS).filter(([, call]) => call.inTransaction))),
};

// The root of a target. It belongs to one line of one library, since an export deletes the tables that its source lacks.
import { FirnError, quote } from "@firn/core/base";
import type { Call } from "@firn/core/calls";
import { probeConditions, type SwappedKey, swapKey } from "@firn/core/stored";
import { decodeRecord, encodeRecord } from "./record.ts";

const OWN = "_firn/";
const OWNER = `${OWN}owner.json` as SwappedKey;

export interface Owner {
  readonly id: string;
  readonly library: string;
  readonly branch: string | null;
}

export class Target {
  /** Its `objects` are those of the target. */
  readonly #call: Call;
  readonly #owner: Owner;
  #claimed: Promise<void> | undefined;

  constructor(call: Call, owner: Owner) {
    this.#call = call;
    this.#owner = owner;
  }

  /** Gives the names of its folders. It fails unless the target is empty or this owner's, and writes nothing. */
  async inspect(): Promise<string[]> {
    const keys = (await this.#call.objects.list("", "/")).map(({ key }) => key).filter((key) => key !== OWN);
    if (await this.#isOwn()) this.#claimed = Promise.resolve();
    else if (keys.length > 0)
      throw new FirnError(
        "E_CONFLICT",
        `Something else has written to the target: it has ${quote(keys[0]!)}. Choose an empty folder or prefix.`,
      );
    return keys.filter((key) => key.endsWith("/")).map((key) => key.slice(0, -1));
  }

  /** It must precede any other write. */
  claim(): Promise<void> {
    this.#claimed ??= this.#write();
    return this.#claimed;
  }

  async #write(): Promise<void> {
    await probeConditions(this.#call, `${OWN}probe-${this.#call.random.id()}` as SwappedKey);
    await swapKey(this.#call, OWNER, encodeRecord(this.#owner), undefined);
    await this.#isOwn();
  }

  /** False if it has no owner. It fails if it has another. */
  async #isOwn(): Promise<boolean> {
    const found = await this.#call.objects.get(OWNER);
    if (!found) return false;
    const { id, library, branch } = decodeRecord<Owner>(found.bytes, OWNER);
    if (id === this.#owner.id && branch === this.#owner.branch) return true;
    const line = branch === null ? "the main line" : `the branch ${quote(branch)}`;
    const source =
      id === this.#owner.id ? `${line} of this library` : `another library, which was named ${quote(library)}`;
    throw new FirnError("E_CONFLICT", `The target is the mirror of ${source}. Choose an empty folder or prefix.`);
  }
}

import type { SymbolCall } from "../call.ts";
import { TableSchema } from "../codec/table-schema.ts";
import { Intake } from "../input/intake.ts";
import { changedMeanwhile } from "../table/own-copy.ts";
import type { InputOptions } from "./types.ts";

/** Lets go of a stream afterwards, however the call ends. */
export async function withIntake<T>(
  call: SymbolCall,
  data: unknown,
  options: InputOptions,
  use: (intake: Intake) => Promise<T>,
): Promise<T> {
  const { index, schema, sort = false } = options;
  const intake = new Intake(call, data, { index, schema: schema && new TableSchema(schema), sort });
  try {
    return await use(intake);
  } catch (error) {
    // A borrowed array has been transferred, or released.
    throw error instanceof TypeError && error.message.includes("detached ArrayBuffer") ? changedMeanwhile() : error;
  } finally {
    intake.close();
  }
}

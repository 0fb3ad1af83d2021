import { printable } from "@firn/core/base";
import { audit, seal } from "@firn/firndb";
import { names } from "../flags.ts";
import { counted, report } from "../output/print.ts";
import type { Commands } from "./commands.ts";

export function addSealCommands(commands: Commands): void {
  commands
    .add<{ json?: boolean }>(
      "seal <snapshot>",
      "Hash a snapshot, and print the witness to keep outside the store",
      "firn seal 2024-03 > 2024-03.witness",
      async (context, [name], { json }) => {
        const sealed = await context.withSnapshot(name, (library) => seal(library, name!, context.callOptions));
        context.progress.clear();
        if (sealed.resumedRounds > 0)
          context.logger.warn(
            "It went on from the hashes of an earlier seal. Run `firn audit` once before you rely on the witness.",
          );
        report(json, sealed, () => [sealed.witness]);
      },
    )
    .option("--json", "print the report as JSON");

  commands
    .add<{ witness: string; symbols?: string[]; json?: boolean }>(
      "audit <snapshot>",
      "Check that a snapshot is exactly what was sealed",
      'firn audit 2024-03 --witness "$(cat 2024-03.witness)"',
      async (context, [name], { witness, symbols, json }) => {
        const result = await context.withSnapshot(name, (library) =>
          audit(library, name!, { witness, symbols, ...context.callOptions }),
        );
        const { ok, objects, problems } = result;
        context.progress.clear();
        const verdict = ok ? "it is what was sealed" : `FAILED, with ${counted(problems.length, "problem")}`;
        report(json, result, () => [
          ...problems.map(({ problem }) => problem),
          `${printable(name!)}: hashed ${counted(objects, "object")}; ${verdict}.`,
        ]);
        if (!ok) process.exitCode = 1;
      },
    )
    .requiredOption("--witness <text>", "what firn seal printed")
    .option("--symbols <a,b>", "check only these", names)
    .option("--json", "print the report as JSON");
}

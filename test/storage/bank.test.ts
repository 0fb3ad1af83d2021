import { runBank } from "../support/bank.ts";
import { longTest, onBackends, sized } from "../support/places.ts";

onBackends(
  (newUrl) => {
    longTest(
      "transfers keep the bank's total, beside plain writers, sweeps, snapshots and kills",
      {
        timeout: 300_000,
      },
      async () => {
        await runBank(newUrl(), { kills: sized(3, 20), each: sized(1, 5), seed: 1 });
      },
    );
  },
  sized(["folder"], ["folder", "MinIO"]),
);

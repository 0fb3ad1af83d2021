import { setTimeout } from "node:timers/promises";
import { Crowd } from "./crowd.ts";
import { Dice } from "./dice.ts";

/** Kills writers, finalizers and sweepers with -9 at random moments of their work, and checks what is left. */
export async function killAtRandom(url, kills, seed) {
  const [crowd, dice] = [await Crowd.on(url), new Dice(seed)];
  let left = kills;
  async function lives(role) {
    while (left-- > 0) {
      const worker = crowd.join(role);
      await worker.ready;
      await setTimeout(dice.between(20, 500));
      await worker.kill();
    }
  }
  await Promise.all(["writer", "finalizer", "sweeper"].map(lives));
  await crowd.check(["E_COMMIT_UNKNOWN", "E_NO_STAGED_DATA"]);
  return crowd.of("acknowledged").length + crowd.of("staged").length;
}

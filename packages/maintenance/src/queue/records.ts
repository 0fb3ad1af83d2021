// The assigner's state and the bucket records, as they are stored.
import { expect } from "@firn/core/columns";
import { decoding, int, nullable, oneOf, type Places, RecordKind, type SwappedKey, struct } from "@firn/core/stored";
import type { Assigner, Bucket } from "./states.ts";

export const ASSIGNER_KEY = "queue/assigner" as SwappedKey;

export function bucketPrefix(shard: number): string {
  return `queue/bucket/${shard}/`;
}

export function bucketKey(shard: number, id: number): SwappedKey {
  return (bucketPrefix(shard) + String(id).padStart(10, "0")) as SwappedKey;
}

export interface StateCodec<State> {
  encode(places: Places, key: string, state: State): Uint8Array;
  decode(places: Places, key: string, bytes: Uint8Array): State;
}

/** `hasEnd` lists every kind. An unknown kind, or one with the wrong fields, fails as damage. */
function stateCodec<State extends Assigner | Bucket>(
  name: string,
  hasEnd: Record<State["kind"], boolean>,
): StateCodec<State> {
  const record = new RecordKind(
    name,
    struct({ kind: oneOf(...Object.keys(hasEnd)), id: int, startMs: int, endMs: nullable(int) }),
  );
  return {
    encode: (places, key, state) => record.encode(places, key, { endMs: null, ...state }),
    decode(places, key, bytes) {
      const { endMs, ...rest } = record.decode(places, key, bytes);
      decoding(key, () =>
        expect(hasEnd[rest.kind as State["kind"]] === (endMs !== null), "its end does not fit its state"),
      );
      return (endMs === null ? rest : { ...rest, endMs }) as State;
    },
  };
}

export const ASSIGNER: StateCodec<Assigner> = stateCodec("assigner", {
  start: false,
  opening: false,
  "waiting-for-close": false,
  "closing-from-open": true,
  "immediate-close": true,
});

export const BUCKET: StateCodec<Bucket> = stateCodec("bucket", { open: false, closed: true });

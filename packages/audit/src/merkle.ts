// Merkle trees as RFC 6962 defines them. Hashes are in hex.
import { createHash } from "node:crypto";

export function sha256(...parts: (Uint8Array | string)[]): string {
  return parts.reduce((hash, part) => hash.update(part), createHash("sha256")).digest("hex");
}

export function leafHash(...data: (Uint8Array | string)[]): string {
  return sha256(Uint8Array.of(0), ...data);
}

/** From the leaves up to the root. A node without a neighbour moves up as it is, which gives the RFC's shape. */
function levelsOf(leaves: readonly string[]): (readonly string[])[] {
  if (leaves.length <= 1) return [leaves];
  const above = Array.from({ length: Math.ceil(leaves.length / 2) }, (_, at) => {
    const left = leaves[2 * at]!;
    const right = leaves[2 * at + 1];
    return right === undefined ? left : sha256(Uint8Array.of(1), Buffer.from(left + right, "hex"));
  });
  return [leaves, ...levelsOf(above)];
}

export class MerkleTree {
  readonly #levels: (readonly string[])[];

  constructor(leafHashes: readonly string[]) {
    this.#levels = levelsOf(leafHashes);
  }

  get root(): string {
    return this.#levels.at(-1)![0] ?? sha256();
  }

  /** The RFC's audit path: the neighbours from a leaf upwards. */
  path(position: number): string[] {
    return this.#levels.flatMap((level, height) => level[(position >> height) ^ 1] ?? []);
  }
}

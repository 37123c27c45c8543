import fs from 'node:fs';
import path from 'node:path';
import { CONSTRUCT_METADATA_FILE, GRAPH_FILE } from '../model/graph-file';
import { MAX_BYTES } from './limits';

export const STDIN = '-';

const PAUSE_MS = 5;

function readChunk(descriptor: number, into: Buffer, at: number): number {
  for (;;) {
    try {
      return fs.readSync(descriptor, into, at, into.length - at, null);
    } catch (error) {
      // A pipe that another process made non-blocking has nothing yet.
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PAUSE_MS);
    }
  }
}

/** A file's bytes, or one more than the limit. A pipe has no size to ask for, and may never end. */
export function readBounded(file: string): Buffer {
  const descriptor = file === STDIN ? 0 : fs.openSync(file, 'r');
  try {
    const stats = fs.fstatSync(descriptor);
    const bytes = Buffer.allocUnsafe(Math.min(stats.isFile() ? stats.size : Infinity, MAX_BYTES) + 1);
    let length = 0;
    for (let read = 1; read > 0 && length < bytes.length; length += read) read = readChunk(descriptor, bytes, length);
    return bytes.subarray(0, length);
  } finally {
    if (file !== STDIN) fs.closeSync(descriptor);
  }
}

/** The manifests and graph files beneath a folder, in kubectl's order. Like kubectl, it enters no linked folder. */
export function filesBeneath(folder: string): string[] {
  return fs
    .readdirSync(folder, { withFileTypes: true })
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      const file = path.join(folder, entry.name);
      if (entry.isDirectory()) return filesBeneath(file);
      const isManifest = /\.(ya?ml|json)$/.test(entry.name) && entry.name !== CONSTRUCT_METADATA_FILE;
      return isManifest || entry.name === GRAPH_FILE ? [file] : [];
    });
}

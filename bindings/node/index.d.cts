/** A connection of better-sqlite3, or of any driver with the same method. */
export interface Database {
  loadExtension(path: string): unknown;
}

/** A constructor such as `Int32Array` or `Float32Array`. */
export interface TypedArrayType<T> {
  readonly name: string;
  readonly BYTES_PER_ELEMENT: number;
  new (buffer: ArrayBuffer, byteOffset: number, length: number): T;
}

/** The absolute path of the extension's library. Throws if the library is not there. */
export function getLoadablePath(): string;

/** Adds the `ragged_*` functions to a connection. */
export function load(db: Database): void;

/**
 * The result of `ragged_to_bytes` as a typed array of the same dtype. It shares the memory of
 * `bytes` where their alignment allows.
 */
export function typedArray<T>(Type: TypedArrayType<T>, bytes: Uint8Array): T;

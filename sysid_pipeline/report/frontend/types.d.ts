/** Data from the server or the report. `artifacts/` has its types. */
// biome-ignore lint/suspicious/noExplicitAny: it is checked where it is made, in Python
type Json = any;
/** Seconds: the start, then the end. */
type Span = [number, number];
/** One signal of one joint. `tone` names a colour of the theme. */
type Line = { label: string; tone: string; time: ArrayLike<number>; values: ArrayLike<number>; stepped?: boolean };
type Band = { start: number; end: number; tone: string };
type Cursor = {
  time: number;
  set(time: number): void;
  borrow(time: number | null): void;
  follow(listener: () => void): () => void;
};

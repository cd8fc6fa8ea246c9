/** Both are one-based. The column counts UTF-16 code units. */
export interface TextPosition {
  line: number;
  column: number;
}

export function getTextPosition(text: string, offset: number): TextPosition {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  return { line: lines.length, column: (lines.at(-1) as string).length + 1 };
}

export function formatLocation(label: string, { line, column }: Partial<TextPosition>): string {
  return line === undefined ? label : `${label}:${line}:${column}`;
}

import type { RecordedTool } from "./workloads/recorded.ts";

/** The default export of a file in sections/. Sections are discovered by listing that directory. */
export interface Section {
  title: string;
  /** The unit of each row's `measurements`. */
  unit: "µs" | "ms" | "KB" | "MB";
  /** Also measure inside workerd. The section must then not import Node built-ins. */
  workerd?: boolean;
  measure(context: Context): Row[] | Promise<Row[]>;
  getTargets(rows: Row[], runtime: Runtime): Target[];
}

export type Runtime = "Node" | "workerd";

export interface Context {
  runtime: Runtime;
  /** Empty when ../shared/data is absent. */
  tools: RecordedTool[];
}

export interface Row {
  name: string;
  /** Lets a target select a subset of the rows. */
  tags?: string[];
  /** Keyed by implementation. Lower is better. */
  measurements: Record<string, number>;
}

/** A summary figure. Without `min` or `max`, it is only reported. */
export interface Target {
  name: string;
  value: number;
  min?: number | undefined;
  max?: number | undefined;
}

export interface SectionResult {
  rows: Row[];
  targets: Target[];
}

export async function runSection(section: Section, context: Context): Promise<SectionResult> {
  const rows = await section.measure(context);
  return { rows, targets: rows.length > 0 ? section.getTargets(rows, context.runtime) : [] };
}

/** The geometric mean, over `rows`, of toolgate's speedup relative to the fastest of `baselines`. */
export function computeSpeedup(rows: Row[], ...baselines: string[]): number {
  return computeTimeRatio(rows, "toolgate", ...baselines) ** -1;
}

/** The geometric mean, over `rows`, of the time of `subject` divided by that of the fastest of `baselines`. */
export function computeTimeRatio(rows: Row[], subject: string, ...baselines: string[]): number {
  const logs = rows.map(({ measurements }) => {
    const best = Math.min(...baselines.flatMap((baseline) => measurements[baseline] ?? []));
    return Math.log((measurements[subject] ?? Number.NaN) / best);
  });
  return Math.exp(logs.reduce((sum, log) => sum + log, 0) / logs.length);
}

/** Returns the speedup of `subject` for each tag in `rows`. `min` applies to the rows that are tagged "records". */
export function getSpeedupsByTag(rows: Row[], subject: string, baseline: string, min?: number): Target[] {
  return [...new Set(rows.flatMap((row) => row.tags ?? []))].map((tag) => ({
    name: `${subject}, times as fast as ${baseline}, ${tag}`,
    value:
      1 /
      computeTimeRatio(
        rows.filter((row) => row.tags?.includes(tag)),
        subject,
        baseline,
      ),
    min: tag === "records" ? min : undefined,
  }));
}

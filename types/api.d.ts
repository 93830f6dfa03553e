// The shapes of what the server sends. Every script can name them, as in `@param {Api.Run} run`.

declare namespace Api {
  /** A setting's value is any JSON. Its `Field` says which kind. */
  type Value = any;
  type Settings = Record<string, Value>;
  type Labels = Record<string, string>;
  type Limits = [low: number, high: number];
  type Row = Record<string, boolean | number | string | null>;
  type UploadKind = "texts" | "accuracies";

  /** One property of a JSON Schema, with the hints of `setting` in app/kit/fields.py. */
  interface Field {
    default?: Value;
    type?: string;
    title?: string;
    description?: string;
    enum?: string[];
    minimum?: number;
    maximum?: number;
    minItems?: number;
    maxItems?: number;
    maxLength?: number;
    items?: Field;
    anyOf?: Field[];
    properties?: Record<string, Field>;
    additionalProperties?: Field | boolean;
    "x-main"?: boolean;
    "x-group"?: string;
    "x-labels"?: Labels;
    "x-resets"?: string[];
    "x-step"?: number;
    "x-scale"?: "log" | "percent";
    "x-upload"?: UploadKind;
    "x-widget"?: "pixels" | "text";
  }

  interface Schema {
    properties: Record<string, Field>;
  }

  interface Column {
    label: string;
    format: "text" | "integer" | "number" | "percent" | "points" | "boolean";
    labels: Labels;
    shown: boolean;
  }

  interface Preset {
    id: string;
    title: string;
    settings: Settings;
  }

  interface Experiment {
    id: string;
    title: string;
    question: string;
    schema: Schema;
    defaults: Settings;
    presets: Preset[];
    columns: Record<string, Column>;
    has_replay: boolean;
    probe_schema: Schema | null;
    has_replay: boolean;
    has_entries: boolean;
  }

  type Score = "id_accuracy" | "ood_accuracy" | "effective_robustness";

  interface Entry extends Record<Score, number | null> {
    id: string;
    name: string;
    intervals: Record<Score, [number, number] | null>;
    warnings: string[];
    run: string;
    url: string;
  }

  /** Settings as the server understood them. The docs of `Resolution` in app/web describe each. */
  interface GridResolution {
    vary: Record<string, Value[]>;
    texts: Record<string, string>;
    runs: { run: string; settings: Settings }[];
  }

  interface GridDocument {
    partial: boolean;
    score: string;
    scores: Labels;
    findings: string[];
    table: string[][];
    legend: string;
    figures: Chart[];
  }

  interface Resolution {
    params: Settings;
    choices: Record<string, string[]>;
    labels: Record<string, Labels>;
    limits: Record<string, Limits>;
    unused: string[];
    overrides: Settings;
    query: string;
    run: string;
    downloads: string[];
    snippets: { python: string; curl: string; cli: string };
  }

  interface SettingProblem {
    setting: string;
    message: string;
    /** This says what is wrong in the page's own labels and units. */
    explanation: string;
    /** If the setting is a list, these name the item that is at fault and its member. */
    index: number | null;
    key: string | null;
  }

  interface Problem {
    detail: string;
    status?: number;
    errors?: SettingProblem[];
  }

  interface Result {
    rows: Row[];
    summary: Record<string, any>;
    findings: string[];
    claims?: { code: string; verdict: "effect" | "none" | "unclear" | "note" }[];
    partial: boolean;
  }

  interface Run {
    id: string;
    experiment: string;
    params: Settings;
    status: "queued" | "running" | "done" | "failed" | "cancelled";
    progress: { done: number; total: number; cached: number };
    queue_position: number | null;
    expected_seconds: number | null;
    error: Problem | null;
    withheld: string | null;
    result: Result | null;
  }

  interface Chart {
    id: string;
    title: string;
    caption: string;
    figure: Plotly.Figure;
  }

  interface Estimate {
    mean: number;
    low: number | null;
    high: number | null;
  }

  interface Measure {
    id: string;
    label: string;
    estimate: Estimate;
  }

  interface ProbeForm {
    title: string;
    prompt: string;
    input: Settings;
    limits: Record<string, Limits>;
    /** The name of each model that can be asked, by the index of its row. */
    models: Record<string, string>;
    rows: number[];
    labels: Record<string, Labels>;
    fixed: Settings;
  }

  interface View {
    examples: Gallery[];
    measures: Measure[];
    guess: { answer: number; accepted: [number, number] } | null;
    bench: ProbeForm | null;
    labels: Record<string, Labels>;
  }

  interface Shape {
    format: "csv" | "xlsx" | "json" | "markdown" | "parquet" | null;
    files: string[];
    sheets: string[];
    sheet: string | null;
    header: boolean;
    columns: string[];
    joined: Record<string, string[]>;
    shifts: string[];
    shift: string | null;
  }

  interface Preview {
    questions: { setting: string; question: string; candidates: string[] }[];
    comparison: string | null;
    unusable: string | null;
    first_rows: Record<string, string>[];
    test_sets: string[];
    shape: Shape;
    encoding: string | null;
    row_count: number;
    columns: string[];
    roles: Record<string, string | null>;
    preview: Record<string, string | number | null>[];
    units: Record<string, "percent" | "fraction">;
    warnings: string[];
  }

  interface Dataset {
    id: string;
    filename: string;
    encoding: string | null;
    row_count: number;
    columns: string[];
    roles: Record<string, string | null>;
    preview: Record<string, string | number | null>[];
    shape: Shape | null;
    units: Record<string, "percent" | "fraction">;
    unlabelled: Record<string, number>;
    warnings: string[];
    unusable: string | null;
    share_rows: boolean;
    owned: boolean;
    owner_key: string | null;
  }

  // These are the blocks of app/kit/cards.py.

  interface Span {
    text: string;
    mark: "signal" | "shortcut" | "unseen" | "offer" | null;
    weight: number | null;
    hint: string | null;
  }

  interface Swatch {
    name: string;
    colour: string;
  }

  interface Text {
    kind: "text";
    spans: Span[];
    key: Swatch[];
    label: string | null;
  }

  interface Pixels {
    kind: "pixels";
    values: number[];
    label: string;
    signed: boolean;
  }

  interface Shape {
    form: "circle" | "square" | "triangle";
    colour: string;
    x: number;
    y: number;
    radius: number;
    hollow: boolean;
  }

  interface Scene {
    kind: "scene";
    shapes: Shape[];
    label: string;
  }

  interface Bars {
    kind: "bars";
    names: string[];
    values: number[];
    label: string | null;
    truth: number | null;
    colours: string[];
  }

  interface Sum {
    kind: "sum";
    names: string[];
    values: number[];
    label: string;
    key: Swatch[];
  }

  type Block = Text | Pixels | Scene | Bars | Sum;

  interface Card {
    blocks: Block[];
    title: string | null;
    caption: string | null;
    tone: "good" | "bad" | null;
  }

  interface Gallery {
    title: string;
    cards: Card[];
    note: string | null;
  }

  /** What `render` in app/web/http/rendering.py writes into every page. */
  interface Page {
    root: string;
    lang: string;
    strings: Record<string, string>;
    plotly: string;
    /** The access key, on a page that makes links or may be embedded. */
    key?: string | null;
  }

  /** What app/web/labs/pages.py adds for a lab. */
  interface LabPage extends Page {
    experiment: Experiment;
    /** This is null for a stored run whose settings no longer resolve. */
    resolution: Resolution | null;
    stored?: { id: string; params: Settings; query: string };
    pin: { given: Settings; query: string } | null;
    base: string;
    samples: Record<string, string>;
  }
}

/** Figures are checked against Plotly's own schema by the Python tests, so they are loose here. */
declare namespace Plotly {
  type Trace = Record<string, any>;
  type Layout = Record<string, any>;

  interface Figure {
    data: Trace[];
    layout: Layout;
  }

  /** Plotly adds these to an element once it has drawn there. */
  interface Canvas extends HTMLElement {
    data?: Trace[];
    on(event: string, listener: (event: any) => unknown): void;
  }

  function newPlot(box: Element, data: Trace[], layout: Layout, config: object): Promise<unknown>;
  function react(box: Element, data: Trace[], layout: Layout, config: object): Promise<unknown>;
  function relayout(box: Element, change: Layout): Promise<unknown>;
  function toImage(figure: Figure, options: object): Promise<string>;
  function purge(box: Element): void;
}

/** The element that a selector finds, as far as its last tag name tells: "form input#name". */
type Selected<S extends string> = S extends `${string} ${infer Last}`
  ? Selected<Last>
  : S extends `${infer Tag}${"#" | "." | "["}${string}`
    ? Selected<Tag>
    : S extends keyof HTMLElementTagNameMap
      ? HTMLElementTagNameMap[S]
      : HTMLElement;

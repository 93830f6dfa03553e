// Every script can name these, as in `@param {Api.Run} run`. The API's own shapes are in
// generated.d.ts, which `make lint` writes. The other files shorten their names, and add what only
// the pages know.

declare namespace Api {
  type Experiment = ExperimentInfo;
  type Entry = EntryDocument;
  type Run = RunDocument;
  type Result = RunResult;

  /** A setting's value is any JSON. Its `Field` says which kind. */
  type Value = any;
  type Settings = Record<string, Value>;
  type Labels = Record<string, string>;
  type Limits = [low: number, high: number];
  type Row = Result["rows"][number];
  /** A page makes up some refusals itself, which have only their words. */
  type Refused = Pick<Problem, "detail"> & Partial<Problem>;
  type UploadKind = Dataset["kind"];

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
    "x-own"?: boolean;
    "x-resets"?: string[];
    "x-step"?: number;
    "x-scale"?: "log" | "percent";
    "x-upload"?: UploadKind;
    "x-uploads"?: UploadKind[];
    "x-widget"?: "pixels" | "text";
  }

  interface Schema {
    properties: Record<string, Field>;
  }

  type Score = "id_accuracy" | "ood_accuracy" | "effective_robustness";

  type Block = Card["blocks"][number];

  /** What `render` in app/web/http/rendering.py writes into every page. */
  interface Page {
    root: string;
    lang: string;
    strings: Record<string, string>;
    plotly: string;
    /** A figure needs the whole of Plotly unless all its traces are of these types. */
    whole_plotly: { url: string; unless: string[] } | null;
    /** The access key, on a page that makes links or may be embedded. */
    key?: string | null;
  }

  /** What app/web/labs/pages.py adds for a lab. */
  interface LabPage extends Page {
    experiment: Experiment;
    /** This is null for a stored run whose settings no longer resolve. */
    resolution: Resolution | null;
    stored?: { id: string; params: Settings; texts: Labels; query: string };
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
    layout: Layout;
    /** This has the sizes and scales that Plotly worked out. */
    _fullLayout: Layout;
    on(event: string, listener: (event: any) => unknown): void;
  }

  function newPlot(box: Element, data: Trace[], layout: Layout, config: object): Promise<unknown>;
  function react(box: Element, data: Trace[], layout: Layout, config: object): Promise<unknown>;
  function relayout(box: Element, change: Layout): Promise<unknown>;
  const Snapshot: { toSVG(box: Element, format: "svg"): string };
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

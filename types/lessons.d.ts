// These are the shapes of app/web/lessons/schemas.py, app/web/lessons/page.py and app/teaching/lessons/pictures.py.

declare namespace Lessons {
  interface Question {
    kind: "guess" | "choice" | "goal";
    low: number;
    high: number;
    unit: "percent" | "points" | "number" | null;
  }

  interface Step {
    title: string;
    experiment: string;
    settings: Api.Settings;
    controls: string[];
    stops: Record<string, { value: Api.Value; label: string | null }[]>;
    question: Question | null;
  }

  interface Lesson {
    id: string;
    title: string;
    url: string;
    steps: Step[];
  }

  interface PageStep extends Step {
    shows: "chart" | "bars" | "gallery" | "replay";
    fields: Record<string, Api.Field>;
    html: { caption: string | null; prompt: string; options: string[] };
  }

  interface Page extends Api.Page {
    id: string;
    title: string;
    steps: PageStep[];
    base: string;
    /** This tells that the lesson was made from a lab's shared link. */
    is_link?: boolean;
  }

  interface Bar {
    label: string;
    value: number | null;
    held_back: boolean;
    guessed: boolean;
  }

  interface Picture {
    numbers: Record<string, string>;
    chart: { title: string; caption: string; figure: Plotly.Figure } | null;
    bars: Bar[] | null;
    gallery: Api.Gallery | null;
    replay: { rows: number[]; panels: string[] } | null;
    mistakes: string[];
    withheld: string | null;
  }

  /** This is the shape of app/web/publishing/schemas.py. */
  interface Preparation {
    id: string;
    status: "planned" | "running" | "done" | "stopped" | "failed";
    may_stop: boolean;
    combinations: number;
    runs: number;
    stored: number;
    done: number;
    error: Api.Problem | null;
    summary: string;
  }

  interface Position {
    values: Api.Settings;
    run: string;
  }

  /** What app/web/publishing/static_site.py gives a page in place of a server. The lists have an entry for each step. */
  interface Export {
    files: Record<string, string | Api.Problem | undefined>;
    /** The first is the step's own. */
    positions: Position[][];
    labels: Record<string, Api.Labels>[];
  }

  interface Verdict {
    correct: boolean;
    answer: number | null;
    reason: string | null;
  }
}

declare namespace Api {
  interface Page {
    exported?: Lessons.Export;
  }
}

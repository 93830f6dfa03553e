// These are the shapes of app/web/class_schemas.py and app/web/class_pages.py.

declare namespace Classes {
  interface Page extends Lessons.Page {
    code: string;
    mode: "live" | "homework";
    /** The server has no access key, so a student can open a run's own page. */
    keyless: boolean;
    limits: { name: number; written: number; rounds: number };
    labels: Record<string, Api.Labels>[];
  }

  interface State {
    step: number;
    roam: boolean;
    locked: boolean;
    deadline: string | null;
    late: boolean;
    steps: { round: number; revealed: boolean }[];
    shown: { step: number; settings: Api.Settings; serial: number } | null;
  }

  interface OwnAnswer {
    step: number;
    round: number;
    value: any;
    final: boolean;
  }

  interface StudentState extends State {
    student: string;
    answers: OwnAnswer[];
  }

  interface Entry {
    value: any;
    correct: boolean | null;
    score: number | null;
  }

  interface Target {
    bound: number | null;
    unit: Lessons.Question["unit"];
  }

  interface HostState extends State {
    joined: number;
    present: number;
    answered: number[];
    rounds: Entry[][] | null;
    target: Target | null;
  }

  interface Student {
    id: number;
    student: string;
    named: boolean;
    present: boolean;
  }

  interface Answer {
    student: string;
    student_id: number;
    step: number;
    value: any;
    correct: boolean | null;
  }

  interface StepPicture {
    step: number;
    covered: boolean;
    picture: Lessons.Picture;
    run: string | null;
    goal: Lessons.Verdict | null;
  }

  /** The browser keeps this of each class that it has led. */
  interface Started {
    code: string;
    title: string;
    day: number;
  }
}

declare namespace Lessons {
  interface Step {
    written?: string;
    /** In a class, this step's goal can be answered with a model of the student's own. */
    entries?: boolean;
  }
}

declare namespace Api {
  interface Page {
    /** A class's page reaches its runs under this path, which needs no access key. */
    runs?: string;
    mode?: "live" | "homework";
  }
}

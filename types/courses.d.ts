// The pages of a course, and the marking screen.

declare namespace Courses {
  interface Page extends Api.Page {
    course: string;
    join_url: string;
  }

  interface MarkingPage extends Api.Page {
    code: string;
    /** These steps are answered with code. */
    exercises: number[];
  }
}

declare namespace Api {
  interface Page {
    /** On a course's page, and on that of a class which belongs to one, this is the course's id. */
    course?: string | null;
    is_lecturer?: boolean;
  }
}

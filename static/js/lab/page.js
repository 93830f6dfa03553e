// Only the lab page's own modules may import this, since other pages lack these fields.

import { page } from "../core/page.js";

export const lab = /** @type {Api.LabPage} */ (page);

// This module points the button at the frame's whole address. The server never sees the fragment,
// which may hold a secret.

import { $ } from "../core/dom.js";

const point = () => ($("a#open").href = location.href);
addEventListener("hashchange", point);
point();

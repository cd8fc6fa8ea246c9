// The suites share one build and one browser, so they run from one file.

import "./suites/calls.js";
import "./suites/responses.js";
import "./suites/providers.js";
import "./suites/loop.js";
import "./suites/input.js";
import "./suites/links.js";
import "./suites/accessibility.js";
import "./suites/firefox.js";

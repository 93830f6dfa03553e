"""What every command and server loads as it starts. The tests' fork server imports it once."""

import gc

import shiftlab.cli
import shiftlab.client.local
import shiftlab.web.server  # noqa: F401
from shiftlab.web.http.assets import assets
from shiftlab.web.http.libraries import whole_plotly

assets()
whole_plotly()
# Otherwise each forked process would walk, and so copy, all these objects at every collection.
gc.freeze()

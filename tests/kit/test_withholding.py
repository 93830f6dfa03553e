import gc

from shiftlab.kit.parts import Analysis
from shiftlab.kit.withholding import withheld


def test_withholding_leaves_none_of_a_tables_strings_for_the_garbage_collector():
    analysis = Analysis([{"model": "mine"}], {"by_model": {"mine": {}}}, [], {})
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        shown = withheld(analysis, (), ())
        gc.collect()
        assert not [left for left in gc.garbage if type(left) is set and "mine" in left]
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
    assert (shown.rows, shown.summary) == ([{"model": "•••1"}], {"by_model": {"•••1": {}}})

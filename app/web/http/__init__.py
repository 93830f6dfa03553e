"""What every route needs: the guard, keys, assets, bodies and errors."""

"""``python -m tests.api_types`` writes the API's shapes for tsc, from the OpenAPI document.

openapi-typescript would do this, but it needs a compiler API that TypeScript 7 does not have.
"""

import json
import re
from pathlib import Path

from shiftlab.web.application import with_routes

FILE = Path(__file__).parents[1] / "types" / "generated.d.ts"
SCALARS = {"string": "string", "integer": "number", "number": "number", "boolean": "boolean"}
# The document leaves these members as any object, and types/api.d.ts says more of them.
NARROWED = {"figure": "Plotly.Figure", "schema": "Schema", "probe_schema": "Schema | null"}


def typed(schema):
    match schema:
        case {"$ref": reference}:
            return reference.rpartition("/")[2]
        case {"anyOf": options} | {"oneOf": options}:
            return f"({' | '.join(map(typed, options))})"
        case {"const": value}:
            return json.dumps(value)
        case {"enum": values}:
            return f"({' | '.join(map(json.dumps, values))})"
        case {"prefixItems": items}:
            return f"[{', '.join(map(typed, items))}]"
        case {"type": "array"}:
            return f"{typed(schema.get('items'))}[]"
        case {"type": "object"}:
            return f"Record<string, {typed(schema.get('additionalProperties'))}>"
        case {"type": "null"}:
            return "null"
        case {"type": name}:
            return SCALARS[name]
    return "any"


def declarations():
    """The server sends every member of a shape, whereas a request may leave out the defaults."""
    document = with_routes().openapi()
    bodies = [
        one.get("requestBody") for path in document["paths"].values() for one in path.values()
    ]
    requests = set(re.findall(r"schemas/(\w+)", json.dumps(bodies)))
    lines = ["declare namespace Api {"]
    for name, shape in document["components"]["schemas"].items():
        if "properties" not in shape:
            continue
        lines.append(f"  interface {name} {{")
        for member, schema in shape["properties"].items():
            mark = "?" if name in requests and member not in shape.get("required", ()) else ""
            lines.append(f"    {member}{mark}: {NARROWED.get(member) or typed(schema)};")
        if shape.get("additionalProperties"):
            lines.append("    [further: string]: any;")
        lines.append("  }")
    return "\n".join([*lines, "}", ""])


if __name__ == "__main__":
    FILE.write_text(declarations(), encoding="utf-8")

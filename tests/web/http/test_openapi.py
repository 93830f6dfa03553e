def test_every_json_answer_is_typed(http):
    document = http.get("/openapi.json").json()
    for operations in document["paths"].values():
        for operation in operations.values():
            for response in operation["responses"].values():
                for media_type, content in response.get("content", {}).items():
                    assert "json" not in media_type or content["schema"], operation["operationId"]
    assert "sizes" in document["components"]["schemas"]["LineSettings"]["properties"]


def test_the_reference_page_lists_every_route_and_loads_nothing_from_elsewhere(http):
    page = http.get("/docs").text
    assert all(path in page for path in http.get("/openapi.json").json()["paths"])
    assert 'src="http' not in page
    assert 'href="http' not in page

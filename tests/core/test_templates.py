from scorecard_kit.core.templates import shipped_template


def test_a_change_to_a_shipped_template_does_not_reach_the_next_caller():
    shipped_template("pack")["page"]["font"] = "Changed"
    assert shipped_template("pack")["page"]["font"] != "Changed"

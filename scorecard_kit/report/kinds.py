"""The kind of each figure, so that it has the same format wherever it stands. A renderer gives each kind its look.

A key that is not here is a label. "one" to "four" are numbers of decimals, and an "amount" takes as many as its size
calls for.
"""

import math
from typing import Any

from scorecard_kit.core.wording import say
from scorecard_kit.report.document import Styled

TEXT_KINDS = ("label", "id", "text", "word", "status", "entry")
_KEYS_BY_KIND = {
    "integer": "bad_rows bins cluster copied_rows df distinct known_rows number rank rows rows_left_out "
    "shared_customers step unseen_rows variables vetoes votes",
    "count": "bads count goods inferred_count known_count",
    "percent": "approval_change pd_margin "
    "approval_rate bads_declined cumulative_bads cumulative_goods cumulative_share "
    "existing_approval_rate frequency goods_declined missing_share share special_share swap_in_share "
    "swap_out_share",
    "fine_percent": "mean_pd_after mean_pd_before "
    "bad_rate existing_bad_rate explained_variance inferred_bad_rate known_bad_rate mean_pd pd "
    "swap_in_bad_rate swap_out_bad_rate",
    "finest_percent": "highest_pd",
    "one": "aic bic hosmer_lemeshow mean_score",
    "two": "deviance_lost largest_difference lift mean_difference mean_points points_rebuilt points_shift "
    "statistic unrounded_points vif z",
    "three": "auc divergence gini gini_drop gini_high gini_low gini_out_of_fold gini_out_of_time gini_test "
    "herfindahl intercept ks ks_high ks_low ks_out_of_fold other_gini slope",
    "four": "brier ci_high ci_low difference estimate factor gini_gain gini_lost gini_unrounded iv iv_after "
    "iv_before iv_cost iv_out_of_fold iv_rebuilt log_odds noise_iv offset power power_out_of_fold psi "
    "model_woe std_error woe woe_rebuilt",
    "p_value": "binomial_p_value calibration_p_value gini_drop_p_value hosmer_lemeshow_p_value jeffreys_p_value "
    "joint_p_value noise_p_value p_value p_value_out_of_fold psi_p_value",
    "amount": "bss maximum minimum threshold value wss",
    "plain": "intercept_points "
    "base_odds base_points base_score cutoff existing_cutoff highest_score lowest_score pdo points score",
    "text": "contents fingerprint formula message next_step note rationale reason reasons unusable wording",
    "word": "action agrees code flag grade period sign strength trend type",
    "id": "finding_id",
    "status": "status",
    "entry": "response",
}
KINDS = {key: kind for kind, keys in _KEYS_BY_KIND.items() for key in keys.split()}

# The units that templates/wording/next_steps.toml gives the checks.
KIND_OF_UNIT = {
    **dict.fromkeys(["share", "relative gap", "relative drop"], "percent"),
    **dict.fromkeys(["rows", "customers", "count"], "integer"),
    "points": "one",
    **dict.fromkeys(["ratio", "correlation", "z", "VIF", "distance from 1"], "two"),
    **dict.fromkeys(["Gini", "PSI", "IV", "index", "coefficient"], "three"),
    "gain in Gini": "four",
    "p-value": "p_value",
}


def in_unit(figure: Any, unit: str) -> Styled:
    """A finding's value or threshold."""
    return Styled(figure, KIND_OF_UNIT.get(unit, "four"))


def in_unit_as_text(figure: float, unit: str) -> str:
    """As a cell from `in_unit` shows it. Blank where there is no figure."""
    kind = KIND_OF_UNIT.get(unit, "four")
    if math.isnan(figure):
        return ""
    if math.isinf(figure):
        return say("findings.infinite" if figure > 0 else "findings.minus_infinite")
    if kind == "p_value" and figure < 0.0001:
        return "<0.0001"
    formats = {"percent": ".1%", "integer": ",.0f", "one": ",.1f", "two": ",.2f", "three": ".3f"}
    return format(figure, formats.get(kind, ".4f"))

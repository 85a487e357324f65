"""How the released version judged: no history, no groups, and a full share for every test."""

ALPHA, FINAL_SHARE, MIN_DAYS = 0.05, 0.8, 3
_SMALLEST = {"": 0.001, "sitewide_": 0.0001}


def released_flags(impacts, day, final, any_size=False):
    """Of unadjusted impacts, those that it flagged at the first step of Holm's method."""
    look = day - MIN_DAYS + 1
    share = FINAL_SHARE if final else (1 - FINAL_SHARE) / (look * (look + 1))
    audited = {scope: impacts[f"{scope}verdict"].ne("not_audited") for scope in _SMALLEST}
    tests = sum(
        each.groupby(impacts["experiment_no"]).transform("sum") for each in audited.values()
    )
    within, sitewide = (
        audited[scope]
        & (impacts[f"{scope}p_value"] * tests <= ALPHA * share)
        & (any_size | (impacts[f"{scope}delta"].abs() >= smallest))
        for scope, smallest in _SMALLEST.items()
    )
    return impacts[within | sitewide]

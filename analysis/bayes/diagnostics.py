"""What Ham & Jenkins required of their chains."""

import pandas as pd

MOST_R_HAT = 1.01
LEAST_ESS = 400
LEAST_BFMI = 0.2


def failures(people: pd.DataFrame) -> pd.DataFrame:
    """For each row and check, whether it fails."""
    return pd.DataFrame(
        {
            f"R-hat above {MOST_R_HAT}": people["r_hat"] > MOST_R_HAT,
            f"ESS under {LEAST_ESS}": people["ess"] < LEAST_ESS,
            f"BFMI under {LEAST_BFMI}": people["bfmi"] < LEAST_BFMI,
            "divergences": people["divergences"] > 0,
        }
    )


def verdict(model_name: str, people: pd.DataFrame) -> str:
    failed = failures(people)
    worst = (
        f"R-hat at most {people['r_hat'].max():.3f}, ESS at least {people['ess'].min():.0f}, "
        f"BFMI at least {people['bfmi'].min():.2f}"
    )
    if not failed.any(axis=None):
        return f"{model_name} passed the diagnostics: {worst}, no divergence."
    return (
        f"{model_name} did NOT pass the diagnostics for {failed.any(axis=1).sum()} of {len(people)} people, even with "
        f"longer chains and smaller steps: {', '.join(failed.columns[failed.any()])} ({worst}). "
        "Do not rely on the rows flagged not_converged, or on what is built from them."
    )

# %% [markdown]
# # How does the inhibitor work?
#
# An enzyme's initial rate was recorded at eight substrate concentrations, in triplicate, with no inhibitor and with
# two doses of one. Does the inhibitor compete with the substrate, and how tightly does it bind?
#
# *The data are simulated.* Run each cell with **Shift+Enter**. They need only Python: no packages, and no model.

# %%
import csv

from figures import Plot, Table
from fitting import fit

with open("rates.csv", newline="") as file:
    rows = list(csv.DictReader(file))

conditions = [(float(row["substrate_uM"]), float(row["inhibitor_uM"])) for row in rows]
rates = [float(row["rate_nM_per_s"]) for row in rows]
doses = sorted({dose for _, dose in conditions})
print(f"{len(rates)} rates at inhibitor doses of {doses} µM")

# %% [markdown]
# ## Three mechanisms
#
# Each changes the Michaelis–Menten law, $v = V_\max S / (K_m + S)$, by a factor $1 + I/K_i$ in a different place.
# Fit each to all the data. The lowest AIC wins, and a gap of more than 10 is decisive.


# %%
def competitive(s: float, i: float, vmax: float, km: float, ki: float) -> float:
    return vmax * s / (km * (1 + i / ki) + s)


def uncompetitive(s: float, i: float, vmax: float, km: float, ki: float) -> float:
    return vmax * s / (km + s * (1 + i / ki))


def noncompetitive(s: float, i: float, vmax: float, km: float, ki: float) -> float:
    return vmax * s / ((km + s) * (1 + i / ki))


laws = [competitive, uncompetitive, noncompetitive]
fits = [fit(law, conditions, rates, start=[100, 30, 30]) for law in laws]
fits.sort(key=lambda one: one.aic)
best = fits[0]

Table(
    ["Mechanism", "Residual SD (nM/s)", "ΔAIC"],
    [[one.name, f"{one.residual_sd:.2f}", f"{one.aic - best.aic:.1f}"] for one in fits],
)

# %% [markdown]
# ## The best fit

# %%
plot = Plot(x="Substrate (µM)", y="Initial rate (nM/s)", legend="Inhibitor")
for dose in doses:
    points = [(s, v) for (s, i), v in zip(conditions, rates) if i == dose]
    curve = [(s, best.predict(s, dose)) for s in range(0, 501, 2)]
    plot.add(f"{dose:g} µM", points, curve)
plot

# %%
names = ["Vmax (nM/s)", "Km (µM)", "Ki (µM)"]
Table(
    ["Parameter", "Estimate", "95% interval"],
    [
        [name, f"{value:.1f}", f"{low:.1f} to {high:.1f}"]
        for name, value, (low, high) in zip(names, best.values, best.intervals)
    ],
)

# %% [markdown]
# ## Conclusion
#
# The inhibitor is **competitive**: enough substrate overcomes it, so all three curves climb towards the same
# $V_\max$. The rates were simulated with $V_\max$ = 120 nM/s, $K_m$ = 25 µM, $K_i$ = 12 µM and noise of 2.2 nM/s,
# and each interval holds its true value.
#
# Now change a cell and run it again, or connect a model and ask: *which dose halves the rate at 50 µM substrate?*

"""What the papers printed. Their readings are not public, so these figures are quoted and never reproduced."""

WNMF_CITATION = (
    "Ikeda and others, Urban Quarry Ground Vibration Forecasting: A Matrix Factorization Approach. "
    "Applied Sciences 2023, 13(23), 12674. doi:10.3390/app132312674"
)
GWO_ELM_CITATION = (
    "Forecasting the Collapse-Induced Ground Vibration Using a GWO-ELM Model. "
    "Buildings 2022, 12(2), 121. doi:10.3390/buildings12020121"
)
PREFACE = "The paper printed, for its own data:"

NORMALISATION = "RMSE 0.143 mm/s for Nor-ANN, 0.273 for Nor-1-11 and 0.222 for Nor-None, on PPVs of 0.18 to 1.81 mm/s."
INFLUENCE = "charge, distance and the station's longitude first, and direction fourth."
NETWORK = "six neurons were best, with MSE 0.0245 and R² 0.874."
RANK = "rank 7 was best under all three normalisations."
OPEN_PROBLEM = "no figure. It tries every rank against the hidden values, and leaves a better way to later work."
RANGES = "−0.228 to 0.202 mm/s for Nor-ANN; −0.226 to 0.410 with 100 rows, and 0.476 to 1.273 with 20."
VOLUME = "at best 0.176, 0.166, 0.138, 0.330 and 0.363 mm/s with 100, 80, 60, 40 and 20 rows."

# For each quantity: its table, its figure, its scores and its size.
ELM_PPV = (
    "Table 4",
    "Figure 10",
    "training, test and total R² of 0.76, 0.62, 0.73 (empirical), "
    "0.94, 0.29, 0.78 (ELM) and 0.96, 0.65, 0.88 (GWO-ELM).",
    "16 neurons were best on the test rows.",
)
ELM_FREQUENCY = (
    "Table 5",
    "Figure 12",
    "training, test and total R² of 0.41, 0.16, 0.39 (empirical), "
    "0.64, 0.49, 0.63 (ELM) and 0.75, 0.59, 0.72 (GWO-ELM).",
    "11 neurons were best.",
)

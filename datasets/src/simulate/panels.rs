//! The cell types and states of each simulated tissue.

use super::tissue::{Programme, Tissue};
use crate::melanoma::MARKERS;

#[rustfmt::skip]
pub(super) static MELANOMA: Tissue = Tissue {
    markers: &MARKERS,
    baseline: &[
        ("CD3", 3.0), ("CD45", 3.2), ("dsDNA", 4.0), ("beta-tubulin", 1.5), ("Vimentin", 2.0),
        ("HLA class 1 A, B, and C, Na-K-ATPase", 2.8),
    ],
    types: &[
        // Helper, cytotoxic, regulatory and NK-like T cells.
        Programme { levels: [0.40, 0.34], profile: &[("CD4", 2.8)] },
        Programme { levels: [0.36, 0.46], profile: &[("CD8", 3.0), ("Granzyme B", 0.8)] },
        Programme { levels: [0.13, 0.09], profile: &[("CD4", 2.6), ("FOXP3", 2.5)] },
        Programme { levels: [0.04, 0.04], profile: &[("CD56", 2.2), ("CD8", 1.5), ("Granzyme B", 1.5)] },
        // T cells that touch a B cell or a vessel, and so take some of its signal.
        Programme { levels: [0.04, 0.04], profile: &[("CD4", 2.6), ("CD20", 2.4), ("HLA DPDQDR", 1.5)] },
        Programme { levels: [0.03, 0.03], profile: &[("CD8", 2.6), ("CD31", 2.2), ("SMA", 2.0), ("Podoplanin", 1.2)] },
    ],
    states: &[
        // Memory, activation and exhaustion.
        Programme { levels: [0.6, 0.6], profile: &[("CD45RO", 2.8)] },
        Programme { levels: [0.2, 0.28], profile: &[("Ki-67", 2.5), ("Granzyme B", 1.5), ("HLA DPDQDR", 1.5)] },
        Programme { levels: [0.35, 0.27], profile: &[("PD-1", 2.4), ("LAG3", 1.8), ("TIM-3", 2.0)] },
        // Nearness to myeloid cells and to the tumour.
        Programme {
            levels: [0.2, 0.2],
            profile: &[("CD11b", 1.5), ("CD11c", 1.8), ("CD14", 2.0), ("CD163", 1.8), ("CD68", 2.0), ("IDO-1", 1.0)],
        },
        Programme { levels: [0.25, 0.25], profile: &[("SOX10", 2.2), ("PD-L1", 1.2), ("beta-tubulin", 1.0)] },
    ],
};

/// Common monocyte markers, chosen here. They are not the panel of any study.
#[rustfmt::skip]
pub(super) static COVID: Tissue = Tissue {
    markers: &[
        "CD45", "CD14", "CD16", "HLA-DR", "CD11b", "CD11c", "CD33", "CD38", "CD64", "CD86", "CD163", "CD169",
        "CCR2", "CX3CR1",
    ],
    baseline: &[("CD45", 4.5), ("CD11b", 3.5), ("CD11c", 3.0), ("CD33", 3.5), ("HLA-DR", 3.8), ("CD64", 2.0), ("CD86", 2.0)],
    types: &[
        // Classical, intermediate and non-classical monocytes.
        Programme { levels: [0.80, 0.83], profile: &[("CD14", 4.2), ("CCR2", 3.0), ("CD38", 2.0)] },
        Programme { levels: [0.11, 0.11], profile: &[("CD14", 3.8), ("CD16", 3.0), ("CCR2", 1.8), ("CX3CR1", 2.0)] },
        Programme { levels: [0.09, 0.06], profile: &[("CD14", 1.8), ("CD16", 4.0), ("CX3CR1", 3.2), ("CD33", -0.8)] },
    ],
    states: &[
        // The interferon response, and the loss of antigen presentation.
        Programme { levels: [0.35, 0.32], profile: &[("CD169", 3.5), ("CD64", 1.2), ("CD38", 1.0)] },
        Programme { levels: [0.3, 0.42], profile: &[("HLA-DR", -2.2), ("CD86", -1.0), ("CD163", 2.5)] },
    ],
};

#[rustfmt::skip]
pub(super) static DEMO: Tissue = Tissue {
    markers: &["CD45", "CD3", "CD4", "CD8", "CD19", "CD14", "HLA-DR", "Ki-67"],
    baseline: &[("CD45", 4.0)],
    types: &[
        // Helper and cytotoxic T cells, B cells and monocytes.
        Programme { levels: [0.45, 0.35], profile: &[("CD3", 3.5), ("CD4", 3.2)] },
        Programme { levels: [0.20, 0.35], profile: &[("CD3", 3.5), ("CD8", 3.5)] },
        Programme { levels: [0.15, 0.10], profile: &[("CD19", 3.2), ("HLA-DR", 2.5)] },
        Programme { levels: [0.20, 0.20], profile: &[("CD14", 3.6), ("HLA-DR", 2.2), ("CD4", 1.5)] },
    ],
    // Activation.
    states: &[Programme { levels: [0.15, 0.32], profile: &[("Ki-67", 3.0), ("HLA-DR", 1.5)] }],
};

//! Notebooks and scripts: reading their cells, and writing cells for Jupyter and Quarto.

pub mod chunk_options;
mod chunks;
mod draft;
pub mod front_matter;
mod ipynb;
mod outputs;
mod read;
pub(crate) mod script;
mod stand_in;
mod write;

use assay_protocol::{CellKind, Language, Output};

pub use draft::Draft;
pub use read::read_cells;
pub use stand_in::{HostCall, stand_in};
pub use write::{RunBehaviour, WrittenCell, fenced, to_ipynb, to_quarto};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct SourceCell {
    pub kind: CellKind,
    pub language: Language,
    pub code: String,
    /// The cell's id in Jupyter, if it is valid and unique in the notebook.
    pub id: Option<String>,
    pub outputs: Vec<Output>,
    /// All the stream text, when `outputs` hold only its head and tail.
    pub full_output: Option<String>,
}

impl SourceCell {
    pub fn new(kind: CellKind, language: Language, code: String) -> Self {
        Self { kind, language, code, ..Self::default() }
    }
}

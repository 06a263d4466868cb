//! A sparse index from row numbers to positions, of bounded size.

const MAX_POSITIONS: usize = 1 << 16;
const FIRST_SHIFT: u32 = 5;

#[derive(Debug, Default)]
pub struct RowIndex {
    positions: Vec<u64>,
    /// How many times the index has been thinned by dropping every other position.
    halvings: u32,
}

impl RowIndex {
    fn stride(&self) -> u64 {
        1 << (FIRST_SHIFT + self.halvings)
    }

    /// To be called for every row, in order.
    pub fn add(&mut self, row: u64, position: u64) {
        if !row.is_multiple_of(self.stride()) {
            return;
        }
        if self.positions.len() == MAX_POSITIONS {
            self.positions = self.positions.iter().copied().step_by(2).collect();
            self.halvings += 1;
        }
        self.positions.push(position);
    }

    /// The nearest indexed row at or before `row`, and its position.
    pub fn before(&self, row: u64) -> Option<(u64, u64)> {
        let index = ((row / self.stride()) as usize).min(self.positions.len().checked_sub(1)?);
        Some((index as u64 * self.stride(), self.positions[index]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_stay_correct_when_the_index_is_thinned() {
        let mut index = RowIndex::default();
        (0..5_000_000).for_each(|row| index.add(row, row * 7));
        assert!(index.positions.len() <= MAX_POSITIONS);
        for row in [0, 127, 128, 2_097_152, 4_999_999] {
            assert_eq!(index.before(row), Some((row / 128 * 128, row / 128 * 128 * 7)));
        }
    }
}

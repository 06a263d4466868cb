//! A sparse index from row numbers to positions, of bounded size.

const MAX_MARKS: usize = 1 << 16;
const FIRST_SHIFT: u32 = 5;

#[derive(Debug, Default)]
pub struct Marks {
    positions: Vec<u64>,
    /// How often every other mark has been dropped.
    halvings: u32,
}

impl Marks {
    fn stride(&self) -> u64 {
        1 << (FIRST_SHIFT + self.halvings)
    }

    /// To be called for every row, in order.
    pub fn add(&mut self, row: u64, position: u64) {
        if !row.is_multiple_of(self.stride()) {
            return;
        }
        if self.positions.len() == MAX_MARKS {
            self.positions = self.positions.iter().copied().step_by(2).collect();
            self.halvings += 1;
        }
        self.positions.push(position);
    }

    /// The nearest marked row that is not after `row`, and its position.
    pub fn before(&self, row: u64) -> Option<(u64, u64)> {
        let index = ((row / self.stride()) as usize).min(self.positions.len().checked_sub(1)?);
        Some((index as u64 * self.stride(), self.positions[index]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_stay_true_when_they_are_thinned() {
        let mut marks = Marks::default();
        (0..5_000_000).for_each(|row| marks.add(row, row * 7));
        assert!(marks.positions.len() <= MAX_MARKS);
        for row in [0, 127, 128, 2_097_152, 4_999_999] {
            assert_eq!(marks.before(row), Some((row / 128 * 128, row / 128 * 128 * 7)));
        }
    }
}

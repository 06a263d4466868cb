//! Paging, shared by every `list_*` command.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Error, Result, limits};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// The `cursor` of the next page; null on the last.
    pub next: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    #[default]
    Oldest,
    Newest,
}

/// Which page is wanted. A cursor is the sort key of the last item already seen.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PageRequest {
    pub limit: usize,
    pub after: Option<i64>,
    pub order: Order,
}

impl PageRequest {
    /// Every item, oldest first.
    pub const ALL: Self = Self { limit: i32::MAX as usize, after: None, order: Order::Oldest };

    pub fn new(limit: Option<u32>, cursor: Option<&str>, order: Option<Order>) -> Result<Self> {
        let limit = limit.unwrap_or(limits::DEFAULT_PAGE_ITEMS);
        if limit == 0 {
            return Err(Error::invalid("`limit` must be at least 1."));
        }
        let bad_cursor = |_| Error::invalid("This `cursor` is not the `next` of an earlier page.");
        Ok(Self {
            limit: limit.min(limits::PAGE_ITEMS) as usize,
            after: cursor.map(str::parse).transpose().map_err(bad_cursor)?,
            order: order.unwrap_or_default(),
        })
    }

    /// Makes the page from keyed items that are in order and past the cursor. It reads at most `limit + 1` of them.
    pub fn collect<T>(&self, keyed: impl IntoIterator<Item = (i64, T)>) -> Page<T> {
        let mut keyed = keyed.into_iter();
        let (keys, items): (Vec<i64>, Vec<T>) = keyed.by_ref().take(self.limit).unzip();
        Page { items, next: keyed.next().and(keys.last()).map(i64::to_string) }
    }

    /// Cuts the page out of a complete list, which must be oldest first.
    pub fn slice<T>(&self, all: Vec<T>) -> Page<T> {
        let mut keyed: Vec<(i64, T)> = (0..).zip(all).collect();
        if self.order == Order::Newest {
            keyed.reverse();
        }
        self.collect(keyed.into_iter().filter(|(key, _)| match (self.after, self.order) {
            (None, _) => true,
            (Some(after), Order::Oldest) => *key > after,
            (Some(after), Order::Newest) => *key < after,
        }))
    }
}

impl<T> Page<T> {
    pub fn try_map<U, E>(self, convert: impl FnMut(T) -> Result<U, E>) -> Result<Page<U>, E> {
        Ok(Page { items: self.items.into_iter().map(convert).collect::<Result<_, E>>()?, next: self.next })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn walk(order: Order) -> Vec<Vec<u8>> {
        let mut pages = Vec::new();
        let mut cursor = None;
        loop {
            let page = PageRequest::new(Some(2), cursor.as_deref(), Some(order)).unwrap().slice(vec![1, 2, 3, 4]);
            pages.push(page.items);
            cursor = page.next;
            if cursor.is_none() {
                return pages;
            }
        }
    }

    #[test]
    fn pages_cover_a_list_once_in_either_order() {
        assert_eq!(walk(Order::Oldest), [[1, 2], [3, 4]]);
        assert_eq!(walk(Order::Newest), [[4, 3], [2, 1]]);
    }
}

//! Lists that a few lines can make very long.

/// With fewer entries, a copy costs nothing worth saving; with more, the room would be too much to ask for.
const LONG: std::ops::Range<usize> = 1 << 10..1 << 17;

pub trait PushAmply<T> {
    /// A list that doubles touches twice its memory in all, and touching it is most of the cost. Room
    /// that stays unused is free.
    fn push_amply(&mut self, item: T);
}

impl<T> PushAmply<T> for Vec<T> {
    #[inline]
    fn push_amply(&mut self, item: T) {
        if self.len() == self.capacity() && LONG.contains(&self.len()) {
            self.reserve(7 * self.len());
        }
        self.push(item);
    }
}

//! What has been worked out about each saved class. It is asked once for every object, so it hashes nothing.

use smallvec::SmallVec;

use super::image::Image;

/// Answers by saved class and by a key, of which a class nearly always meets just one.
pub(super) struct Memo<K, V>(Vec<SmallVec<[(K, V); 1]>>);

impl<K: Copy + PartialEq, V: Clone> Memo<K, V> {
    pub fn new(image: &Image) -> Self {
        Self(vec![SmallVec::new(); image.classes.len()])
    }

    pub fn get(&self, saved: u32, key: K) -> Option<V> {
        self.0[saved as usize].iter().find(|(other, _)| *other == key).map(|(_, value)| value.clone())
    }

    pub fn insert(&mut self, saved: u32, key: K, value: V) -> V {
        self.0[saved as usize].push((key, value.clone()));
        value
    }
}

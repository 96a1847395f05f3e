//! Typed indices, and the table that they index.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// A position in a [`Table`].
pub trait Id: Copy {
    /// The id of the row at `index`.
    fn at(index: usize) -> Self;
    /// The row's position, counted from 0.
    fn index(self) -> usize;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl Id for $name {
            fn at(index: usize) -> Self {
                Self(u32::try_from(index).expect("the limit on source size keeps tables small"))
            }

            fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// Names a [`Module`](super::Module).
    ModuleId,
    /// Names a [`TypeDef`](super::TypeDef).
    TypeDefId,
    /// Names a [`Generic`](super::Generic).
    GenericId,
    /// Names a [`Field`](super::Field).
    FieldId,
    /// Names a [`Function`](super::Function).
    FunctionId,
    /// Names a [`Handler`](super::Handler).
    HandlerId,
    /// Names a [`Global`](super::Global).
    GlobalId,
    /// Names a [`Constant`](super::Constant).
    ConstantId,
    /// Names an [`Alias`](super::Alias).
    AliasId,
    /// Names a [`Prefab`](super::Prefab).
    PrefabId,
    /// Names a [`Test`](super::Test).
    TestId,
    /// Names a [`Body`](super::Body), and its [`BodyOrigin`](super::BodyOrigin).
    BodyId,
    /// Names an [`Expr`](super::Expr) of one body.
    ExprId,
    /// Names a [`Pattern`](super::Pattern) of one body.
    PatternId,
    /// Names a [`Local`](super::Local) of one body.
    LocalId,
    /// Names a [`Closure`](super::Closure) of one body.
    ClosureId,
}

/// A growing list whose rows are named by ids of type `I`.
#[derive(Clone, Debug)]
pub struct Table<I, T> {
    rows: Vec<T>,
    id: PhantomData<I>,
}

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Self { rows: Vec::new(), id: PhantomData }
    }
}

impl<I: Id, T> Table<I, T> {
    /// Adds a row at the end.
    pub fn push(&mut self, row: T) -> I {
        self.rows.push(row);
        I::at(self.rows.len() - 1)
    }

    /// The id that the next row will get.
    pub fn next_id(&self) -> I {
        I::at(self.rows.len())
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The ids of the rows that exist now, in order.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = I> + use<I, T> {
        (0..self.rows.len()).map(I::at)
    }

    /// The rows, to change.
    pub(crate) fn rows_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.rows.iter_mut()
    }

    /// The rows with their ids, in order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (I, &T)> {
        self.rows.iter().enumerate().map(|(index, row)| (I::at(index), row))
    }
}

impl<I, T> IntoIterator for Table<I, T> {
    type Item = T;
    type IntoIter = std::vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.rows.into_iter()
    }
}

impl<I: Id, T> Index<I> for Table<I, T> {
    type Output = T;

    fn index(&self, id: I) -> &T {
        &self.rows[id.index()]
    }
}

impl<I: Id, T> IndexMut<I> for Table<I, T> {
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.rows[id.index()]
    }
}

/// Lets a struct of tables be indexed by the id of any of them.
macro_rules! index_by {
    ($owner:ty: $($id:ty => $table:ident: $row:ty,)*) => {$(
        impl std::ops::Index<$id> for $owner {
            type Output = $row;

            fn index(&self, id: $id) -> &$row {
                &self.$table[id]
            }
        }
    )*};
}

pub(super) use index_by;

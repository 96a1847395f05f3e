//! The types of generated programs.

use std::fmt;

/// What kind of type a [`Type`] is.
#[derive(Clone, Debug, PartialEq)]
pub enum Head {
    Int,
    Float,
    Bool,
    Text,
    Vector(Vector),
    Optional,
    Tuple,
    List,
    Map,
    Set,
    /// The last argument is the result.
    Function,
    Declared(String),
    Parameter(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Type {
    pub head: Head,
    pub arguments: Vec<Type>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vector {
    pub lanes: usize,
    pub of_ints: bool,
}

/// What a type parameter may stand for.
#[derive(Clone, Debug, PartialEq)]
pub enum Bound {
    Any,
    /// It holds no function, whose printed form the manual leaves open.
    Shown,
    Eq,
    /// It holds no float, so that the order is total.
    Ord,
    Hash,
    FloatVector,
    IntVector,
    Interface(String),
}

/// The letters that stand for type parameters in the signature of a built-in.
const LETTERS: [(&str, Bound); 8] = [
    ("T", Bound::Any),
    ("U", Bound::Any),
    ("S", Bound::Shown),
    ("E", Bound::Eq),
    ("O", Bound::Ord),
    ("K", Bound::Hash),
    ("V", Bound::FloatVector),
    ("W", Bound::IntVector),
];

impl Vector {
    pub const OF_FLOATS: [Self; 3] = [Self::new(2, false), Self::new(3, false), Self::new(4, false)];
    pub const OF_INTS: [Self; 2] = [Self::new(2, true), Self::new(3, true)];

    const fn new(lanes: usize, of_ints: bool) -> Self {
        Self { lanes, of_ints }
    }

    pub fn lane(self) -> Type {
        if self.of_ints { Type::INT } else { Type::FLOAT }
    }
}

impl Head {
    pub const fn alone(self) -> Type {
        Type { head: self, arguments: Vec::new() }
    }

    pub fn of(self, arguments: impl Into<Vec<Type>>) -> Type {
        Type { head: self, arguments: arguments.into() }
    }
}

impl Type {
    pub const INT: Self = Head::Int.alone();
    pub const FLOAT: Self = Head::Float.alone();
    pub const BOOL: Self = Head::Bool.alone();
    pub const TEXT: Self = Head::Text.alone();
    pub const UNIT: Self = Head::Tuple.alone();

    pub fn declared(name: &str) -> Self {
        Head::Declared(name.to_owned()).alone()
    }

    /// `self?`, or `self` if that is optional already.
    pub fn optional(self) -> Self {
        if self.head == Head::Optional { self } else { Head::Optional.of([self]) }
    }

    /// Whether source can spell it, which it cannot do for `T??`.
    pub fn is_writable(&self) -> bool {
        let is_doubled = self.head == Head::Optional && self.arguments[0].head == Head::Optional;
        !is_doubled && self.arguments.iter().all(Self::is_writable)
    }

    pub fn holds_parameter(&self) -> bool {
        matches!(self.head, Head::Parameter(_)) || self.arguments.iter().any(Self::holds_parameter)
    }

    /// The type with `bindings` in place of the parameters that they cover.
    pub fn with(&self, bindings: &[Self]) -> Self {
        match self.head {
            Head::Parameter(index) if index < bindings.len() => bindings[index].clone(),
            _ => self.head.clone().of(self.arguments.iter().map(|inner| inner.with(bindings)).collect::<Vec<_>>()),
        }
    }

    /// Fills in `bindings` so that `self` becomes `wanted`, and tells whether that can be done.
    pub fn bind(&self, wanted: &Self, bindings: &mut [Option<Self>]) -> bool {
        match self.head {
            Head::Parameter(index) if index < bindings.len() => {
                bindings[index].get_or_insert_with(|| wanted.clone()) == wanted
            }
            _ => {
                (&self.head, self.arguments.len()) == (&wanted.head, wanted.arguments.len())
                    && self.arguments.iter().zip(&wanted.arguments).all(|(own, wanted)| own.bind(wanted, bindings))
            }
        }
    }
}

/// Reads a signature such as `(List<T>, int) -> T`, as the bounds of its letters, its parameters and its result.
pub fn signature(text: &str) -> (Vec<Bound>, Vec<Type>, Type) {
    let mut reader = Reader { rest: &format!("fn{}", text.replace(' ', "")), letters: Vec::new() };
    let mut types = reader.ty().arguments;
    let result = types.pop().expect("a function has a result");
    (reader.letters.iter().map(|&letter| LETTERS[letter].1.clone()).collect(), types, result)
}

struct Reader<'a> {
    rest: &'a str,
    letters: Vec<usize>,
}

impl Reader<'_> {
    fn take(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn types_until(&mut self, end: &str) -> Vec<Type> {
        std::iter::from_fn(|| (!self.take(end)).then(|| (self.ty(), self.take(",")).0)).collect()
    }

    fn ty(&mut self) -> Type {
        let plain = [Type::INT, Type::FLOAT, Type::BOOL, Type::TEXT].into_iter();
        let vectors = Vector::OF_FLOATS.into_iter().chain(Vector::OF_INTS).map(|kind| Head::Vector(kind).alone());
        let collections = [("List<", Head::List), ("Map<", Head::Map), ("Set<", Head::Set)];
        let ty = if let Some(ty) = plain.chain(vectors).find(|ty| self.take(&ty.to_string())) {
            ty
        } else if let Some((_, head)) = collections.into_iter().find(|(start, _)| self.take(start)) {
            head.of(self.types_until(">"))
        } else if self.take("fn(") {
            Head::Function.of([self.types_until(")->"), vec![self.ty()]].concat())
        } else if self.take("(") {
            Head::Tuple.of(self.types_until(")"))
        } else {
            let letter =
                LETTERS.iter().position(|(letter, _)| self.take(letter)).expect("the signature is well formed");
            if !self.letters.contains(&letter) {
                self.letters.push(letter);
            }
            Head::Parameter(self.letters.iter().take_while(|&&seen| seen != letter).count()).alone()
        };
        if self.take("?") { ty.optional() } else { ty }
    }
}

/// `items` with commas between them.
pub fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// `items` in angle brackets, unless there are none.
pub fn angled(items: &[impl fmt::Display]) -> String {
    if items.is_empty() { String::new() } else { format!("<{}>", listed(items)) }
}

impl fmt::Display for Vector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}vec{}", if self.of_ints { "i" } else { "" }, self.lanes)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.head, &self.arguments[..]) {
            (Head::Int, _) => f.write_str("int"),
            (Head::Float, _) => f.write_str("float"),
            (Head::Bool, _) => f.write_str("bool"),
            (Head::Text, _) => f.write_str("string"),
            (Head::Vector(kind), _) => kind.fmt(f),
            (Head::Optional, [inner]) if inner.head == Head::Function => write!(f, "({inner})?"),
            (Head::Optional, inner) => write!(f, "{}?", inner[0]),
            (Head::Tuple, parts) => write!(f, "({})", listed(parts)),
            (Head::Function, [parameters @ .., result]) => write!(f, "fn({}) -> {result}", listed(parameters)),
            (Head::Declared(name), arguments) => write!(f, "{name}{}", angled(arguments)),
            (Head::Parameter(index), _) => write!(f, "T{index}"),
            (collection, arguments) => write!(f, "{collection:?}{}", angled(arguments)),
        }
    }
}

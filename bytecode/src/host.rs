//! What a unit tells its host: what the host may call, which classes the host provides, and whose code is whose.
//!
//! # Imports of the host
//!
//! | Declaration in the module `m` | Imports |
//! |---|---|
//! | `extern fn f` | `m.f` |
//! | `extern task t` | `m.t`, a primitive wait. Its type argument is a tuple of the result alone, which the primitive `host_result` then gives |
//! | `extern var v` | `m.v.get` and `m.v.set` |
//! | a member `x` of `extern class C` or `extern component C` | the same under `m.C.x`, with the object as the first parameter |
//!
//! # Classes of the host
//!
//! An object of an `extern class` has one field, an `int`, which is the host's key for it. An `extern component` is
//! found by its entity. Its fields are the optional arguments of its spawn, which its `create` entry hands to the host.

use serde::{Deserialize, Serialize};

use crate::{FunctionId, MethodId, TypeId};

/// The types of a function as its source has them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    pub parameters: Vec<TypeId>,
    /// For a function that waits, this is `()`, and the function gives a frame as an [entry](crate::world#entries) does.
    pub result: TypeId,
    pub waits: bool,
}

/// A top-level function or task that the host may call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExportedFunction {
    /// The name with its module.
    pub name: String,
    pub signature: Signature,
    pub function: FunctionId,
}

/// A function type whose values the host may keep and call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FunctionType {
    /// The one method of the interface that stands for the type.
    pub call: MethodId,
    pub signature: Signature,
}

/// A dependency or a mod. The program's own package has no entry.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Package {
    /// The first segment of the name of each of its modules.
    pub name: String,
    /// Whether the host added it, in which case it may import only what the host grants.
    pub is_mod: bool,
    /// The modules outside it that it imports, in order.
    pub imports: Vec<String>,
}

/// Whether the dotted `name` is `prefix`, or lies under it.
pub fn is_within(name: &str, prefix: &str) -> bool {
    name.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Whether a grant covers `module`. A grant is the name of a module, or `prefix.*` for all modules under a prefix.
pub fn is_granted(grants: &[String], module: &str) -> bool {
    grants.iter().any(|grant| grant.strip_suffix(".*").map_or(grant == module, |prefix| is_within(module, prefix)))
}

//! The table of diagnostic codes. Tools match on a code, so it never changes its meaning.

use std::fmt;

/// Whether a diagnostic stops the program from compiling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The program does not compile.
    Error,
    /// The program compiles, but probably does not do what was meant.
    Warning,
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
        })
    }
}

macro_rules! codes {
    ($($code:ident $name:ident $summary:literal,)*) => {
        /// A kind of diagnostic.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Code {
            $(#[doc = $summary] $name,)*
        }

        impl Code {
            /// Every code, in order.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// The code as it is printed, such as `E010`.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$name => stringify!($code),)*
                }
            }

            /// One sentence that says what the code stands for.
            pub fn summary(self) -> &'static str {
                match self {
                    $(Self::$name => $summary,)*
                }
            }
        }
    };
}

codes! {
    // Text and syntax.
    E001 InvalidEncoding "A file is neither UTF-8 nor UTF-16 with a byte order mark.",
    E002 UnexpectedCharacter "A character has no meaning outside strings and comments.",
    E003 LookalikeCharacter "A character looks like one that the language uses, but is another.",
    E004 UnclosedText "A string or comment has no end.",
    E005 InvalidEscape "A backslash in a string starts no known escape.",
    E006 InvalidNumber "A number is malformed or too large.",
    E007 InvalidInterpolation "The braces in a string hold no expression, or a malformed format.",
    E008 InvalidIndent "A line of a multi-line string is indented less than its closing quotes.",
    E010 UnexpectedToken "The grammar calls for something else at this place.",
    E011 UnbalancedBracket "A bracket has no partner.",
    E012 ReservedWord "A reserved word is used as a name.",
    E013 ChainedOperator "Comparisons or ranges are chained.",
    E014 Misplaced "A statement or declaration stands where it cannot.",
    E015 TooManyErrors "A file has so many syntax errors that the rest are left out.",
    E020 ForeignSyntax "Something is written as in another language.",

    // Modules and names.
    E100 UnknownName "A name stands for nothing at this place.",
    E101 UnknownModule "An import names no module.",
    E102 UnknownMember "A type has no member of this name.",
    E103 DuplicateName "A name is declared twice in one place.",
    E104 PrivateName "Something `private` is used outside its file.",
    E105 WrongKindOfName "A name stands for one kind of thing, where another is needed.",
    E106 CyclicDefinition "Something is defined in terms of itself.",
    E107 NoSelf "`self` or a member is used where there is no object.",

    // Declarations.
    E200 MisplacedDeclaration "A declaration stands where its kind cannot.",
    E201 IncompleteDeclaration "A declaration lacks a type, a value or a body.",
    E202 NeedlessDefinition "An `abstract` or `extern` declaration has a body or a value.",
    E203 InvalidModifier "A modifier does not apply to this declaration.",
    E204 InvalidAttribute "An attribute is unknown, misplaced or given the wrong arguments.",
    E205 InvalidSignature "`main` or an operator has a signature that it cannot have.",
    E206 InvalidBase "A type extends or implements something that it cannot.",
    E207 MissingOverride "Something inherited is replaced without `override`.",
    E208 InvalidOverride "An `override` replaces nothing, or something that it cannot.",
    E209 SignatureMismatch "A method differs from the one that it replaces or implements.",
    E210 MissingImplementation "An abstract or interface member is left without a body.",
    E211 CompetingDefaults "Two interfaces give a default body for one method.",
    E212 InvalidGenerics "Something cannot be generic, or has a bound that is none.",
    E213 GrowingGenerics "A cycle of generic uses makes a type argument grow for ever.",
    E214 RecursiveStruct "A struct contains itself.",
    E215 HalfBuiltObject "A default uses a part of its object that does not exist yet.",
    E216 NotConstant "A constant needs something that is known only at run time.",

    // Types and expressions.
    E300 TypeMismatch "A value does not have the type that its place needs.",
    E301 TypeNeeded "Nothing tells the type of a value.",
    E302 TypeArgumentCount "Something is given the wrong number of type arguments.",
    E303 UnsatisfiedBound "A type lacks what a bound or an operator demands.",
    E304 UncheckedOptional "An optional is used as if it could not be `none`.",
    E305 NotOptional "A value that is never `none` is tested or unwrapped.",
    E306 InvalidOperands "An operator or a loop does not work on values of these types.",
    E307 InvalidArgument "An argument is missing, unknown, repeated or out of place.",
    E308 NotCallable "A value that is no function is called.",
    E309 NotConstructible "A type cannot be built in this way.",
    E310 NotAssignable "Something that cannot be changed is assigned, or given to a `mut fn`.",
    E311 MutatingMethod "A rule of `mut fn` is broken.",
    E312 WriteOnly "A `@write_only` variable is read.",
    E313 InvalidSuper "`super` has nothing to run, or is used as a value.",
    E314 InvalidFormat "A format does not suit the value that it is for.",
    E315 ImpossibleTest "A value is tested for a type that it can never have.",
    E316 NoEffect "A statement does nothing.",

    // Patterns and flow.
    E400 InvalidPattern "A pattern does not suit its value or its place.",
    E401 IncompleteMatch "A `match` has no arm for some values.",
    E402 MissingValue "Some path gives no value where one is needed.",
    E403 InvalidJump "A `break`, `continue`, `return` or `goto` stands where it cannot leave.",

    // The world.
    E500 InvalidHandler "An `on` block names no hook or message, or one that it cannot have.",
    E501 InvalidRequire "A `require` names something that is not a component or an interface.",
    E502 InvalidState "A state is declared in a way that it cannot be.",
    E503 UnknownState "A component has no state of this name.",
    E504 InvalidEntry "An entry of a prefab or a spawn is repeated, or sets no field.",
    E505 IncompleteEntity "A spawned entity would lack a value, a sibling or a shared field.",
    E506 CannotWait "Something waits in code that cannot.",
    E507 HiddenWait "A call that waits is part of a larger expression.",
    E508 InvalidBranch "Something cannot be the work of a `bg`, `and` or `race`.",

    // Limits.
    E600 FileTooLarge "A file is larger than the compiler accepts.",
    E601 NestedTooDeeply "Code is nested more deeply than the compiler accepts.",
    E602 InheritanceTooLarge "A type has more bases or interfaces than the compiler accepts.",
    E603 ConstantTooLarge "A constant takes too much work or room to compute.",
    E604 MatchTooComplex "A `match` has too many cases to tell whether it is complete.",

    // What lowering cannot build.
    E650 ValueTooLarge "A value, an object or the arguments of a call take too much room.",
    E651 TypeTooLarge "A type is made of too many others, or has too many supertypes.",
    E652 TooManyInstances "Generics are used with too many different types.",
    E653 FunctionTooLarge "A function has too much code, or keeps too many variables alive.",
    E660 NeedsHost "A script builds an `extern` class, which only its host can.",
    E661 LibraryMismatch "The library lacks something that the compiler relies on, or asks for an unknown intrinsic.",

    // Packages.
    E700 UnreadableSource "A file or folder of a package cannot be read.",
    E701 InvalidManifest "`gambol.toml` is malformed.",
    E702 InvalidDependency "A dependency cannot be found or used.",
    E703 InvalidModulePath "A file's path does not make a module name of its own.",
    E704 NotGranted "A package reaches for something that the host has not granted it.",

    // Faults of Gambol itself.
    E900 CompilerBug "The compiler made bytecode that does not pass verification.",

    // Warnings.
    W001 UnusedVariable "The value of a variable is never used.",
    W002 UnusedImport "An import is never used.",
    W003 Unreachable "Code can never run.",
    W004 IntDivisionAsFloat "The result of dividing two `int`s is used as a `float`.",
    W005 LaneComparison "A 32-bit lane is compared for equality with a `float` that may have more bits.",
    W006 DroppedResult "The result of a library function that changes nothing is dropped.",
    W007 Suspicious "Code is valid, but probably does not mean what it seems to.",
}

impl Code {
    /// Whether diagnostics of this kind are errors or warnings.
    pub fn severity(self) -> Severity {
        if self.as_str().starts_with('W') { Severity::Warning } else { Severity::Error }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::Code;

    #[test]
    fn codes_are_unique_and_in_order() {
        for pair in Code::ALL.windows(2) {
            assert!(pair[0].as_str() < pair[1].as_str(), "{} stands before {}", pair[0], pair[1]);
        }
    }
}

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

    // Modules and names: E1xx.

    // Declarations: E2xx.

    // Types and expressions: E3xx.

    // Patterns and flow: E4xx.

    // The world: E5xx.

    // Limits.
    E600 FileTooLarge "A file is larger than the compiler accepts.",
    E601 NestedTooDeeply "Code is nested more deeply than the compiler accepts.",

    // What lowering cannot build.
    E650 ValueTooLarge "A value, an object or the arguments of a call take too much room.",
    E651 TypeTooLarge "A type is made of too many others, or has too many supertypes.",
    E652 TooManyInstances "Generics are used with too many different types.",
    E653 FunctionTooLarge "A function has too much code, or keeps too many variables alive.",
    E660 NeedsHost "A script builds an `extern` class or component, which only its host can.",
    E661 LibraryMismatch "The library lacks something that the compiler relies on, or asks for an unknown intrinsic.",

    // Packages.
    E700 UnreadableSource "A file or folder of a package cannot be read.",
    E701 InvalidManifest "`gambol.toml` is malformed.",
    E702 InvalidDependency "A dependency cannot be found or used.",
    E703 InvalidModulePath "A file's path does not make a module name of its own.",

    // Faults of Gambol itself.
    E900 CompilerBug "The compiler made bytecode that does not pass verification.",

    // Warnings: Wxxx.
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

//! What is typed at a console: declarations, statements or commands.
//!
//! It becomes an ordinary module. A variable becomes a global, which is how it lasts, and other statements become the
//! `bg` block that starts a hidden one, which is how they get to run, once, and to wait.

use gambol_bytecode::migration::STATEMENTS;

use super::ast::*;
use super::token::{Kind, Token};
use super::{commands, layout, lexer, parser};
use crate::diagnostics::{Code, Diagnostic};
use crate::source::{FileId, Names, Span};

pub(super) fn parse(file: FileId, text: &str, names: &mut Names, found: &mut Vec<Diagnostic>) -> Ast {
    let mut errors = Vec::new();
    let declarations = super::parse(file, text, names, &mut errors);
    if !errors.iter().any(Diagnostic::is_error) {
        return declarations;
    }
    let (mut ast, statements) = if is_command(text) {
        let mut ast = Ast { file, ..Ast::default() };
        let statements = commands::parse_commands(&mut ast, text, names, found);
        (ast, statements)
    } else if ends_with_declaration(text) {
        found.append(&mut errors);
        return declarations;
    } else {
        parse_statements(file, text, names, found)
    };
    let is_variable = |ast: &Ast, id: StatementId| matches!(ast[id].kind, StatementKind::Let { .. });
    let runs: Vec<_> = statements.chunk_by(|&a, &b| !is_variable(&ast, a) && !is_variable(&ast, b)).collect();
    for (position, run) in runs.iter().enumerate() {
        match ast[run[0]].kind {
            StatementKind::Let { .. } => add_variables(&mut ast, run[0], names, position),
            _ => add_statements(&mut ast, run, names, position, position + 1 == runs.len()),
        }
    }
    ast
}

/// Whether `text` declares or imports a name.
pub fn declares(text: &str) -> bool {
    let ast = parse(FileId(0), text, &mut Names::default(), &mut Vec::new());
    let is_hidden = |item: &DeclarationId| matches!(&ast[*item].kind, DeclarationKind::Variable(it) if it.name.span.range().is_empty());
    !ast.items.iter().all(is_hidden)
}

/// The first word, if it is a dotted name, and what follows it.
fn first_word(text: &str) -> (&str, &str) {
    text.trim_start().split_at(commands::path_length(text.trim_start()))
}

fn starts_declaration(text: &str) -> bool {
    let (word, rest) = first_word(text);
    let soft =
        ["abstract", "message", "prefab", "type"].contains(&word) && rest.trim_start().starts_with(char::is_uppercase);
    let reserved = ["class", "component", "const", "enum", "extern", "fn", "import", "interface", "struct", "task"];
    soft || reserved.contains(&word) || word == "private" || text.trim_start().starts_with('@')
}

fn ends_with_declaration(text: &str) -> bool {
    let tokens = super::tokens(FileId(0), text);
    tokens[first_statement(&tokens, text)].kind == Kind::End
}

/// How `text` was read, if it could have been meant the other way: `gold -1` is a command, and `say -oh` is code.
pub fn doubtful_reading(text: &str) -> Option<&'static str> {
    let (word, rest) = first_word(text);
    let next = rest.strip_prefix(' ').filter(|_| !word.is_empty() && !Kind::of_word(word).is_reserved())?.trim_start();
    let first = next.split(char::is_whitespace).next()?;
    if is_command(text) {
        let note = "this was read as a command; for arithmetic, put a space after the operator";
        (first.starts_with(['-', '+']) && reads_as_code(text)).then_some(note)
    } else {
        let note = "this was read as code; to make it a command, put its first word in quotes";
        (first.contains(char::is_alphabetic) && !first.starts_with(char::is_alphabetic)).then_some(note)
    }
}

/// Whether `text` is in the command form: a name, a space, and then something that no statement could go on with.
pub(super) fn is_command(text: &str) -> bool {
    let (word, rest) = first_word(text);
    if matches!(word, "bg" | "and") {
        let (callee, rest) = first_word(rest);
        return !callee.is_empty() && rest.trim().is_empty() || is_command(&text.trim_start()[word.len()..]);
    }
    let next = rest.trim_start_matches([' ', '\t']);
    let is_number = |digits: &str| digits.starts_with(|first: char| first.is_ascii_digit());
    let goes_on = match next.chars().next() {
        Some('-' | '+' | '.') => !is_number(&next[1..]),
        Some('!') => next.starts_with("!="),
        Some('=' | '*' | '/' | '%' | '<' | '>' | '&' | '|' | '^' | '?' | '(' | '[' | '{' | ';' | ',' | '\n') | None => {
            true
        }
        Some(_) => {
            matches!(first_word(next), ("is" | "as" | "in", operand) if reads_as_code(text) && !operand.is_empty())
        }
    };
    !word.is_empty()
        && !Kind::of_word(word).is_reserved()
        && next.len() < rest.len()
        && !goes_on
        && !starts_declaration(text)
}

fn reads_as_code(text: &str) -> bool {
    let mut errors = Vec::new();
    parse_statements(FileId(0), text, &mut Names::default(), &mut errors);
    errors.is_empty()
}

/// Whether a console should ask for another line: a bracket, comment or long string is open, or an operator is last.
pub fn is_unfinished(text: &str) -> bool {
    if is_command(text) {
        return text.trim_end_matches('\n').ends_with('\\');
    }
    let mut errors = Vec::new();
    let tokens = lexer::lex(FileId(0), text, &mut errors).0;
    if let Some(unclosed) = errors.iter().find(|error| error.code == Code::UnclosedText) {
        return ["\"\"\"", "/*"].iter().any(|opening| text[unclosed.span.start as usize..].starts_with(opening));
    }
    let kinds = || tokens.iter().map(|token| token.kind).filter(|&kind| kind != Kind::End);
    let is_open =
        kinds().filter(|kind| kind.closer().is_some()).count() > kinds().filter(|kind| kind.is_closer()).count();
    let last = kinds().next_back().filter(|kind| !kind.closes_angle());
    is_open || matches!(last, Some(Kind::Operator(_) | Kind::Compound(_) | Kind::Assign | Kind::FatArrow | Kind::Comma))
}

/// The position of the token at which the statements start, which is after the last declaration.
fn first_statement(tokens: &[Token], text: &str) -> usize {
    let (mut first, mut at) = (Some(0), 0);
    while let Some(token) = tokens.get(at) {
        let starts_entry = at == 0 || token.breaks || tokens[at - 1].kind == Kind::Semicolon;
        if starts_entry && token.kind != Kind::Semicolon {
            first = first.or(Some(at)).filter(|_| !starts_declaration(&text[token.span.start as usize..]));
        }
        at = token.closer.map_or(at, |closer| closer as usize) + 1;
    }
    first.unwrap_or(tokens.len() - 1)
}

/// Parses `text` as declarations, and then the block of a function whose own tokens take no room.
fn parse_statements(
    file: FileId,
    text: &str,
    names: &mut Names,
    found: &mut Vec<Diagnostic>,
) -> (Ast, Vec<StatementId>) {
    let (tokens, comments) = lexer::lex(file, text, found);
    let mut tokens = layout::arrange(tokens, text, found);
    let (first, end) = (first_statement(&tokens, text), tokens.len() - 1);
    let (start, finish) = (tokens[first].span.before(), tokens[end].span.before());
    let mut heading = [Kind::Fn, Kind::Name, Kind::OpenParen, Kind::CloseParen, Kind::OpenBrace]
        .map(|kind| Token { breaks: kind == Kind::Fn, ..Token::new(kind, start, kind == Kind::Fn) });
    (heading[2].closer, heading[4].closer) = (Some(first as u32 + 3), Some((end + heading.len()) as u32));
    tokens[first..].iter_mut().flat_map(|token| &mut token.closer).for_each(|closer| *closer += heading.len() as u32);
    tokens.insert(end, Token::new(Kind::CloseBrace, finish, false));
    tokens.splice(first..first, heading);
    let mut ast = parser::parse(Ast { file, comments, ..Ast::default() }, text, &tokens, names, found);
    let block = match ast.declarations.pop_if(|last| last.span.start >= start.start).map(|wrapper| wrapper.kind) {
        Some(DeclarationKind::Function(function)) => function.body,
        _ => None,
    };
    ast.items.retain(|item| item.index() < ast.declarations.len());
    let statements = block.map_or_else(Vec::new, |block| ast[block].statements.clone());
    (ast, statements)
}

fn add_global(ast: &mut Ast, kind: VariableKind, name: Name, ty: Option<TypeExprId>, value: ExprId, span: Span) {
    let variable = Variable { kind, keyword: span.before(), name, ty, value: Some(value) };
    ast.add_item(DeclarationKind::Variable(variable), span);
}

/// Only the last statements of an input may wait, since the variables after them would not.
fn add_statements(ast: &mut Ast, statements: &[StatementId], names: &mut Names, position: usize, is_last: bool) {
    let span = ast[statements[0]].span.to(ast[statements[statements.len() - 1]].span);
    for &statement in statements {
        if let StatementKind::Expr(expr) = ast[statement].kind
            && is_shown(ast, expr)
        {
            ast.echoed.push(expr);
        }
    }
    let (at_once, in_background) = if is_last { (&[][..], statements) } else { (statements, &[][..]) };
    let block = Block { statements: in_background.to_vec(), span }.add_to(ast);
    let block = ast.add_expr(ExprKind::Block(block), span);
    let task = ast.add_expr(ExprKind::Background(block), span);
    let task = Statement { kind: StatementKind::Expr(task), span }.add_to(ast);
    let block = Block { statements: [at_once, &[task]].concat(), span }.add_to(ast);
    let task = ast.add_expr(ExprKind::Do(block), span);
    let name = Name { symbol: names.intern(&format!("{STATEMENTS}{position}")), span: span.before() };
    add_global(ast, VariableKind::Var, name, None, task, span);
}

/// Whether the value of a statement is worth showing. A branch that ends in a call is taken to be there for its effect,
/// since the other branches need not then give the same type.
fn is_shown(ast: &Ast, mut expr: ExprId) -> bool {
    let whole = expr;
    loop {
        let block = match &ast[expr].kind {
            ExprKind::Assign { .. } | ExprKind::Background(_) | ExprKind::If { otherwise: None, .. } => return false,
            ExprKind::Call { .. } => return expr == whole,
            ExprKind::If { then: block, .. } | ExprKind::Do(block) | ExprKind::Block(block) => *block,
            ExprKind::Match { arms, .. } if let Some(arm) = arms.first() => {
                expr = arm.body;
                continue;
            }
            _ => return true,
        };
        match ast[block].statements.last().map(|&last| &ast[last].kind) {
            Some(&StatementKind::Expr(last)) => expr = last,
            _ => return false,
        }
    }
}

/// A pattern takes a hidden global apart once for each name in it.
fn add_variables(ast: &mut Ast, statement: StatementId, names: &mut Names, position: usize) {
    let span = ast[statement].span;
    let StatementKind::Let { mutable, keyword, pattern, ty, value } = ast[statement].kind else { return };
    let kind = if mutable { VariableKind::Var } else { VariableKind::Let };
    if let PatternKind::Name(name) = ast[pattern].kind {
        return add_global(ast, kind, name, ty, value, span);
    }
    let whole = Name { symbol: names.intern(&format!("#value{position}")), span: span.before() };
    add_global(ast, VariableKind::Var, whole, ty, value, span);
    let parts = ast.patterns.iter().filter(|part| ast[pattern].span.contains(part.span));
    let bound: Vec<Name> =
        parts.filter_map(|part| if let PatternKind::Name(name) = part.kind { Some(name) } else { None }).collect();
    for name in bound {
        let [value, part] = [whole, name].map(|name| ast.add_expr(ExprKind::Name(name.symbol), name.span));
        let steps =
            [StatementKind::Let { mutable: false, keyword, pattern, ty: None, value }, StatementKind::Expr(part)];
        let statements = steps.map(|kind| Statement { kind, span }.add_to(ast)).into();
        let block = Block { statements, span }.add_to(ast);
        let value = ast.add_expr(ExprKind::Do(block), span);
        add_global(ast, kind, name, None, value, span);
    }
}

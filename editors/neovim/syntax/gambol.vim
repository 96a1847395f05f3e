" Highlighting for Gambol. The language server adds colours for what each name stands for.

if exists("b:current_syntax")
  finish
endif

" Any word may follow a dot, so these are matches and not keywords.
syntax match gambolKeyword /\%([^.]\.\)\@2<!\<\%(and\|as\|bg\|break\|continue\|defer\|do\|else\|for\|goto\|if\|import\|in\|is\|match\|return\|spawn\|while\)\>/
syntax match gambolDeclaration /\%([^.]\.\)\@2<!\<\%(class\|component\|const\|enum\|extern\|fn\|interface\|let\|override\|private\|static\|struct\|task\|var\)\>/
syntax match gambolDeclaration /\%([^.]\.\)\@2<!\<\%(abstract\|initial\|message\|mut\|on\|prefab\|require\|shared\|state\|type\)\ze\s\+\%(\%(and\|as\|in\|is\)\>\)\@!\K/
syntax match gambolDeclaration /^\s*\zs\%(test\ze\s*"\|init\ze\s*{\)/
syntax match gambolKeyword /^\s*\zsrace\ze\s*{/
syntax keyword gambolConstant true false none self super
syntax keyword gambolType bool float int ivec2 ivec3 quat string vec2 vec3 vec4
syntax match gambolType /\<\u\k*/
syntax match gambolAttribute /@\k\+/
syntax match gambolNumber /\<\%(0x[[:xdigit:]_]\+\|0b[01_]\+\|\d[0-9_]*\%(\.\d[0-9_]*\)\=\%([eE][+-]\=\d\+\)\=\)\>/

syntax match gambolEscape /\\\%([nrt0\\"{}]\|u{\x\+}\)/ contained
syntax region gambolString start=/"/ end=/"\|$/ contains=gambolEscape,gambolInterpolation
syntax region gambolString start=/"""/ end=/"""/ contains=gambolEscape,gambolInterpolation
syntax region gambolInterpolation matchgroup=gambolEscape start=/{/ end=/}\|$/ contained contains=@gambolCode
syntax region gambolBraces start=/{/ end=/}\|$/ contained transparent
syntax cluster gambolCode contains=gambolKeyword,gambolConstant,gambolType,gambolNumber,gambolString,gambolBraces

syntax match gambolComment "//.*\|\%^#!.*" contains=@Spell
syntax match gambolDocumentation "////\@!.*" contains=@Spell
syntax region gambolBlockComment start="/\*" end="\*/" contains=gambolBlockComment,@Spell
syntax sync fromstart

highlight default link gambolKeyword Statement
highlight default link gambolDeclaration Keyword
highlight default link gambolConstant Constant
highlight default link gambolType Type
highlight default link gambolAttribute PreProc
highlight default link gambolNumber Number
highlight default link gambolEscape SpecialChar
highlight default link gambolString String
highlight default link gambolComment Comment
highlight default link gambolBlockComment Comment
highlight default link gambolDocumentation SpecialComment

let b:current_syntax = "gambol"

" Highlighting for Gambol's cues: one command on each line.

if exists("b:current_syntax")
  finish
endif

syntax match gambolcuesCommand /^\s*\%(\%(and\|bg\)\s\+\)*\K\%(\k\|\.\)*/ contains=gambolcuesKeyword
syntax match gambolcuesContinuation /\\\n\s*/
syntax keyword gambolcuesKeyword and bg contained
syntax match gambolcuesVariable /\$\%({[^}]*}\|\K\k*\%(\.\k\+\)*\)/
syntax match gambolcuesNumber /[ \t=]\@1<=-\=\d[0-9_]*\%(\.\d\+\)\=\S\@!/
syntax match gambolcuesString /[ \t=]\@1<='[^']*'/
syntax region gambolcuesString start=/[ \t=]\@1<="/ skip=/\\./ end=/"\|$/ contains=gambolcuesVariable
syntax match gambolcuesComment "\S\@1<!\%(//\|#\S\@!\).*\|^\s*#.*" contains=@Spell

highlight default link gambolcuesCommand Function
highlight default link gambolcuesKeyword Statement
highlight default link gambolcuesVariable Identifier
highlight default link gambolcuesNumber Number
highlight default link gambolcuesString String
highlight default link gambolcuesComment Comment

let b:current_syntax = "gambolcues"

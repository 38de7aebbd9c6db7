autocmd BufNewFile,BufRead *.nn setlocal filetype=bakeprop commentstring=#\ %s

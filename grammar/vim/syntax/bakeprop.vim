" Vim syntax for bakeprop's descriptions of networks.
if exists("b:current_syntax")
  finish
endif

syntax keyword bakepropLayer dense dropout conv max_pool avg_pool batch_norm layer_norm add
syntax keyword bakepropSetting network input target define activation loss optimizer schedule batch
syntax keyword bakepropSetting epochs patience l2 clip validate balance precision scale seed
syntax keyword bakepropType number category
syntax keyword bakepropFunction linear step sigmoid tanh relu leaky_relu elu gelu silu softplus sin
syntax keyword bakepropFunction softmax mse mae huber cross_entropy binary_cross_entropy perceptron
syntax keyword bakepropFunction sgd adam adamw rmsprop constant cosine plateau if exp log log1p sqrt
syntax keyword bakepropFunction abs min max erf cos
syntax keyword bakepropArgument init bias frozen kernel stride padding missing unknown slope alpha
syntax keyword bakepropArgument delta rate momentum nesterov beta1 beta2 epsilon decay warmup every
syntax keyword bakepropArgument factor
syntax keyword bakepropValue true false he xavier lecun zeros mean all classes none standard
syntax keyword bakepropValue range f32 bf16

syntax match bakepropNumber "\v(<\d+([xX×]\d+)+|(<\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)"
syntax region bakepropString start=+"+ skip=+\\.+ end=+"+ oneline
syntax match bakepropComment "#.*" contains=@Spell

highlight default link bakepropLayer Statement
highlight default link bakepropSetting Keyword
highlight default link bakepropType Type
highlight default link bakepropFunction Function
highlight default link bakepropArgument Identifier
highlight default link bakepropValue Constant
highlight default link bakepropNumber Number
highlight default link bakepropString String
highlight default link bakepropComment Comment

let b:current_syntax = "bakeprop"

# Asks the user for input, for readline(), menu() and the functions built on them.

# The prompt and the answer stay in the output, as on a terminal.
read_line <- function(prompt = "", password = FALSE) {
  if (is_forked()) stop("A child process cannot ask for input. Ask in the cell, and pass the answer on.", call. = FALSE)
  prompt <- one_string(as.character(prompt))
  answer <- ask(list(type = "input", prompt = prompt, password = password))
  if (!is.null(answer[["error"]])) stop(answer[["error"]], call. = FALSE)
  line <- or_else(answer[["result"]], "")
  cat(prompt, if (!password) line, "\n", sep = "", file = getConnection(1L))
  if (password) line else trimws(line, whitespace = "[ \t]")
}

# Returns the positions of the choices that the user picks by number or by name. An answer of 0 picks none.
pick <- function(choices, title, multiple) {
  choices <- as.character(choices)
  cat(c(title, paste0(format(seq_along(choices)), ": ", choices)), sep = "\n", file = getConnection(1L))
  repeat {
    line <- read_line("Selection: ")
    words <- if (multiple && !line %in% choices) strsplit(line, "[ ,]+")[[1L]] else line
    if (identical(words, "0") || !length(words)) return(integer())
    picked <- match(words, seq_along(choices))
    picked[is.na(picked)] <- match(words[is.na(picked)], choices)
    if (!anyNA(picked)) return(picked)
    cat("Enter an item from the menu, or 0 to exit\n", file = getConnection(1L))
  }
}

redirect_prompts <- function() {
  replace_function("base", "readline", function(prompt = "") read_line(prompt))
  replace_function("utils", "menu", function(choices, graphics = FALSE, title = NULL) {
    c(pick(choices, title, FALSE), 0L)[[1L]]
  })
  replace_function("utils", "select.list", function(choices, preselect = NULL, multiple = FALSE, title = NULL, ...) {
    picked <- pick(choices, title, multiple)
    if (length(picked) || multiple) choices[picked] else ""
  })
  options(askpass = function(prompt) read_line(prompt, password = TRUE))
  when_loaded("getPass", function() {
    replace_function("getPass", "getPass", function(msg = "PASSWORD: ", ...) read_line(msg, password = TRUE))
  })
}

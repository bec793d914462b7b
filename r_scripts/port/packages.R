# The packages that a lab needs, found without running it, and stand-ins for some that only draw.

# None of these can be installed from conda-forge. What they would draw decides no later statement.
stand_ins <- list(
  rattle = "fancyRpartPlot", RGtk2 = character(), Amelia = "missmap", Rmisc = "multiplot",
  corrgram = c(
    "corrgram", "panel.bar", "panel.conf", "panel.cor", "panel.density", "panel.ellipse",
    "panel.fill", "panel.minmax", "panel.pie", "panel.pts", "panel.shade", "panel.txt"
  )
)

is_present <- function(package) nzchar(system.file(package = package))

# It fails on an argument that the real one would fail on, and leaves a page to add a title to.
draw_nothing <- "function(...) { list(...); graphics::plot.new(); invisible() }"

# They are packages, in a library that comes last, so that every way of loading one works.
offer_stand_ins <- function() {
  folder <- tempfile("stand-ins")
  for (package in Filter(Negate(is_present), names(stand_ins))) {
    place <- function(...) file.path(folder, package, ...)
    for (part in c("R", "Meta")) dir.create(place(part), recursive = TRUE)
    about <- c(Package = package, Version = "0.0")
    built <- list(R = getRversion(), Platform = "", Date = "", OStype = .Platform$OS.type)
    write.dcf(t(about), place("DESCRIPTION"))
    saveRDS(list(DESCRIPTION = about, Built = built), place("Meta", "package.rds"))
    writeLines('exportPattern(".")', place("NAMESPACE"))
    writeLines(sprintf("%s <- %s", stand_ins[[package]], draw_nothing), place("R", package))
  }
  .libPaths(c(.libPaths(), folder))
}

# For R's message that it finds no such name: the name, and the installed packages that offer it.
unfound_in <- function(message) {
  pattern <- "could not find function \"(.+?)\"|object '(.+?)' (of mode 'function' was )?not found"
  found <- regmatches(message, regexec(pattern, message))[[1L]]
  if (!length(found)) return(NULL)
  name <- paste0(found[[2L]], found[[3L]])
  is_function <- nzchar(found[[2L]]) || nzchar(found[[4L]])
  packages <- .packages(all.available = TRUE)
  homes <- if (is_function) {
    exports <- function(package) {
      tryCatch(parseNamespaceFile(package, dirname(find.package(package)))$exports, error = function(e) NULL)
    }
    Filter(function(package) name %in% exports(package), setdiff(packages, c("base", .packages())))
  } else {
    sets <- suppressWarnings(utils::data(package = packages))$results
    unique(sets[sub(" .*", "", sets[, "Item"]) == name, "Package"])
  }
  list(name = name, homes = as.character(homes))
}

loaders <- c("library", "require", "requireNamespace", "loadNamespace", "p_load")

# The packages that caret loads for a method.
method_packages <- function(method) {
  if (!is.character(method) || !is_present("caret")) return(NULL)
  unlist(lapply(method, function(one) caret::getModelInfo(one, regex = FALSE)[[1L]]$library))
}

texts_in <- function(code) {
  if (is.call(code)) unlist(lapply(as.list(code), texts_in)) else if (is.character(code)) code
}

# The scripts at hand whose own name, or whose folder's, is among these paths.
scripts_named <- function(paths, folder) {
  scripts <- Sys.glob(file.path(folder, c("*.[Rr]", "*/*.[Rr]", "*/*/*.[Rr]")))
  names <- basename(forward(as.character(paths)))
  named <- basename(scripts) %in% names
  scripts[if (any(named)) named else basename(dirname(scripts)) %in% names]
}

packages_in <- function(lines, folder, skipped) {
  found <- character()
  texts <- list()
  sourced <- character()
  text_of <- function(code) {
    if (is.character(code)) return(code)
    if (is.name(code)) return(texts[[as.character(code)]])
    if (is.call(code) && called_name(code) == "c") unlist(lapply(as.list(code)[-1L], text_of))
  }
  loaded_by <- function(name, given) {
    unnamed <- if (is.null(names(given))) given else given[names(given) %in% c("", "package", "char")]
    if (name != "p_load") unnamed <- utils::head(unnamed, 1L)
    by_value <- name %in% c("requireNamespace", "loadNamespace") ||
      any(startsWith(as.character(names(given)), "char"))
    unlist(lapply(unnamed, function(part) {
      if (is.name(part) && !by_value) as.character(part) else text_of(part)
    }))
  }
  visit <- function(code) {
    name <- called_name(code)
    if (name %in% skipped) return()
    given <- as.list(code)[-1L]
    given <- given[!vapply(given, identical, NA, quote(expr = ))]
    if (name %in% c("<-", "=", "for") && is.name(given[[1L]])) {
      texts[[as.character(given[[1L]])]] <<- text_of(given[[2L]])
    }
    found <<- c(found, if (name %in% c("::", ":::")) {
      as.character(given[[1L]])
    } else if (name %in% loaders) {
      loaded_by(name, given)
    } else if (name %in% c("lapply", "sapply", "walk", "map") && any(loaders %in% all.names(code))) {
      text_of(given[[1L]])
    } else if (name == "data") {
      text_of(given[["package"]])
    } else if (name == "train") {
      method_packages(if (is.null(given[["method"]])) "rf" else text_of(given[["method"]]))
    })
    if ("knnImpute" %in% unlist(Filter(is.character, given))) found <<- c(found, "RANN")
    for (at in seq_along(code)) if (is.call(code[[at]])) visit(code[[at]])
  }
  read <- function(lines) {
    for (piece in split_code(lines)) {
      if (is.call(piece$code)) try(visit(piece$code), silent = TRUE)
      if (!"source" %in% all.names(piece$code)) next
      files <- setdiff(scripts_named(c(texts_in(piece$code), unlist(texts)), folder), sourced)
      sourced <<- c(sourced, files)
      for (file in files) read(readLines(file, warn = FALSE))
    }
  }
  read(lines)
  unique(grep("^[A-Za-z][A-Za-z0-9.]*$", found, value = TRUE))
}

# Returns the packages that R lacks: those to install, those that get a stand-in, and by the lab's
# spelling those that R has in another letter case, which no installation would mend.
lacking_packages <- function(lines, knit, folder, skipped) {
  if (knit) {
    options(knitr.duplicate.label = "allow")
    knitr::pat_md()
    knitr::render_markdown()
    setwd(folder)
    code <- try(knitr::purl(text = lines, quiet = TRUE, documentation = 0L), silent = TRUE)
    lines <- if (inherits(code, "try-error")) character() else unlist(strsplit(code, "\n"))
  }
  lacking <- Filter(Negate(is_present), packages_in(lines, folder, skipped))
  known <- c(.packages(all.available = TRUE), names(stand_ins))
  spelt <- stats::setNames(known[match(tolower(lacking), tolower(known))], lacking)
  list(
    absent = lacking[is.na(spelt)], stood_in = intersect(lacking, names(stand_ins)),
    misspelt = as.list(spelt[!is.na(spelt) & spelt != lacking])
  )
}

# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: drivers/core/os/os.test.ts
line: 37
title: Linux > a command line survives a shell
sourceHash: c4d505e0e77986b4b68e76999c37ba9de6483243f95df32296d47759fd3feba9

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The exact text of a quoted command line. No shell runs it, so the expected text is the oracle.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: An apostrophe, a dollar sign or an empty argument left unquoted.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It works on values in memory, so there is nothing to clean up.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes:

# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: drivers/platforms/babysitter/journal/read.test.ts
line: 59
title: a gap is found
sourceHash: cc292463aa6520bfded5e6be40a148ac8fbf54329c9d326351263fc67d4c05bf

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The exact findings for a journal whose second event was deleted.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: A reader that sorts the files and does not notice the missing number.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It works in temporary folders, which are removed when the test finishes.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes:

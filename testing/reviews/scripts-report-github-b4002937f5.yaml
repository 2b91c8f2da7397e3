# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: scripts/report/github.test.ts
line: 30
title: the cause is the one error, on its line from the root of the checkout, and each annotation is one line
sourceHash: dbc46d4abc4f31f7754feb597143caf087173012ca7641a7d0841a70ff8c67a8

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The workflow commands that are printed, their escaping, and the summary file.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: A platform's text that breaks out of an annotation, or a path that is not from the checkout's root.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: afterEach restores the stubbed variables, and the summary is in a temporary folder.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes:

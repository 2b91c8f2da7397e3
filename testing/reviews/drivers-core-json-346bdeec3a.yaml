# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: drivers/core/json.test.ts
line: 18
title: a syntax error is shown on its line
sourceHash: 4f514a2032a48a37525e3d6fdb594733dbbe9e35250108ba9f33ddfe4ac4f40d

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: 'The error for a CRLF file with a missing comma: its file name and the marked line.'

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: A parser error that gives an offset only, or counts CRLF as two lines.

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

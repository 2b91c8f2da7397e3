# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: drivers/config/resolve.test.ts
line: 87
title: the install settings %j are refused
sourceHash: 03eb6160ab0660909ddc99d9ee17494ca9c07a94d37a064db4cb22fe355ad5a5

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The message that resolving each bad install setting throws.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: A registry URL with a password, or an archive path outside the release, being accepted.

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

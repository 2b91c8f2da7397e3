# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: assertions/surfaces/claims.test.ts
line: 111
title: every UI must mirror the run, and one that cannot be read is no pass
sourceHash: 14ecb887ed85191927a9a11037d381683b54922b1566e6e0c58eccb50e0faf69

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: Whether the claim holds or fails for one and two stand-in UIs.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: Checking only the first UI, or passing over one that cannot be read.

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

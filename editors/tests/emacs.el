;;; emacs.el --- Run by editors/test, in a copy of `files'  -*- lexical-binding: t; -*-

(require 'amdgpu-asm-mode)
(require 'eglot)
(require 'ert)

(defmacro visiting (name &rest body)
  "Run BODY in the buffer of the file NAME."
  (declare (indent 1))
  `(with-current-buffer (find-file-noselect ,name) ,@body))

(defun wait-for (condition)
  "The first value of CONDITION that is not nil."
  (with-timeout (30 (ert-fail "no answer from the server"))
    (let (value)
      (while (not (setq value (funcall condition)))
        (accept-process-output nil 0.02))
      value)))

(defun go-to (text)
  "Move to the start of the first TEXT."
  (goto-char (point-min))
  (search-forward text)
  (goto-char (match-beginning 0)))

(ert-deftest only-amdgpu-files-are-taken ()
  (should (eq (visiting "x86.s" major-mode) 'asm-mode))
  (should (eq (visiting "constants.asm" major-mode) 'asm-mode))
  (should (eq (visiting "notes.txt" major-mode) 'text-mode))
  (let ((amdgpu-asm-server nil))
    (should (eq (visiting "shader.txt" major-mode) 'amdgpu-asm-mode))
    (should (eq (visiting "bare.inc" major-mode) 'amdgpu-asm-mode))
    (should (eq (visiting "includer.s" major-mode) 'amdgpu-asm-mode))
    (visiting "new-in-emacs.s"
      (insert "s_endpgm\n")
      (save-buffer)
      (should (eq major-mode 'amdgpu-asm-mode)))))

(ert-deftest a-kernel-has-colours-a-diagnostic-and-a-hover ()
  (visiting "kernel.s"
    (font-lock-ensure)
    (dolist (pair '(("v_add" . font-lock-keyword-face) ("v0" . amdgpu-asm-vgpr) ("s1" . amdgpu-asm-sgpr)
                    ("target" . font-lock-comment-face) ("sum" . font-lock-comment-face)))
      (should (eq (get-text-property (go-to (car pair)) 'face) (cdr pair))))
    ;; In batch mode no command loop runs this hook, and no window starts Flymake.
    (run-hooks 'post-command-hook)
    (wait-for #'eglot-managed-p)
    (should (equal (plist-get (eglot--TextDocumentItem) :languageId) "amdgpu-asm"))
    (flymake-start)
    (let ((diagnostic (car (wait-for (lambda () (flymake-diagnostics (go-to "v[1:2]")))))))
      (should (string-search "register-alignment" (flymake-diagnostic-text diagnostic))))
    (set-window-buffer nil (current-buffer))
    (go-to "v_add")
    (let (hover)
      (eglot-hover-eldoc-function (lambda (text &rest _) (setq hover text)))
      (should (string-search "02000401" (wait-for (lambda () hover)))))
    (go-to "start")
    (let ((eglot-confirm-server-edits nil))
      (eglot-rename "again"))
    (should (string-search "s_branch again" (buffer-string)))
    (go-to "s_branch")
    (comment-line 1)
    (should (string-search "; s_branch again" (buffer-string)))))

;;; emacs.el ends here
